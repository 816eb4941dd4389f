lull_unit_test(pool_test.c)
lull_unit_test(yielder_test.c)

# What NCCL's proxy thread does over a socket, under NCCL's name.
add_library(standin-nccl SHARED standin_nccl.c)
add_executable(spinners spinners.c)
target_link_libraries(spinners PRIVATE standin-nccl Threads::Threads)
add_executable(yields_anywhere yields_anywhere.c)
target_include_directories(yields_anywhere PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(yields_anywhere PRIVATE Threads::Threads)

# Only checked here. The tests and benchmarks compile these for each OpenMP.
find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  add_library(openmp-programs OBJECT EXCLUDE_FROM_ALL opens.c openmp_user.c ../../bench/openmp_load.c
              ../../bench/harm/openmp_player.c)
  target_link_libraries(openmp-programs PRIVATE OpenMP::OpenMP_C)
endif()
