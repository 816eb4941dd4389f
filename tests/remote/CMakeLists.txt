add_executable(remote_user remote_user.c remote_faults.c remote_deaths.c)
target_link_libraries(remote_user PRIVATE lull-static)
lull_warnings(remote_user)

add_library(fatal_unlock MODULE fatal_unlock.c)
target_link_libraries(fatal_unlock PRIVATE ${CMAKE_DL_LIBS})
lull_warnings(fatal_unlock)

if(LULL_FABRIC_INCLUDE)
  add_library(strict_fabric MODULE strict_fabric.c)
  target_include_directories(strict_fabric SYSTEM PRIVATE ${LULL_FABRIC_INCLUDE})
  target_link_libraries(strict_fabric PRIVATE ${CMAKE_DL_LIBS})
  lull_warnings(strict_fabric)
endif()

add_library(standin_sandia SHARED standin_sandia.c)
target_include_directories(standin_sandia PRIVATE ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/src)
lull_warnings(standin_sandia)
set_target_properties(standin_sandia PROPERTIES OUTPUT_NAME sma SOVERSION 0
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/sandia/lib)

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

if(LULL_SHMEM_INCLUDE)
  # For the linter: their tests build them with oshcc.
  add_library(shmem_programs OBJECT shmem_quiets.c with_shmem.c)
  target_include_directories(shmem_programs PRIVATE ${PROJECT_SOURCE_DIR}/include
                             ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(shmem_programs SYSTEM PRIVATE ${LULL_SHMEM_INCLUDE})
endif()
