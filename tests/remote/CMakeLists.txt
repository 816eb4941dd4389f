add_executable(remote_user remote_user.c remote_faults.c)
target_link_libraries(remote_user PRIVATE lull-static)
lull_warnings(remote_user)

include_directories(..)
lull_unit_test(claim_test.c)

if(LULL_MPICH_INCLUDE)
  add_library(faulty_mpi MODULE faulty_mpi.c)
  add_library(with_mpi OBJECT with_mpi.c) # for the linter: the tests build it with each MPI
  foreach(target faulty_mpi with_mpi)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_include_directories(${target} SYSTEM PRIVATE ${LULL_MPICH_INCLUDE})
    target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  endforeach()
endif()
