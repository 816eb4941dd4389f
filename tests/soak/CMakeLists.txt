# For the linter: the soak builds these with each library's own compiler.
if(LULL_MPICH_INCLUDE AND LULL_SHMEM_INCLUDE)
  add_library(soak_mpi OBJECT laps.c mpi_steps.c planted.c)
  target_include_directories(soak_mpi SYSTEM PRIVATE ${LULL_MPICH_INCLUDE})
  add_library(soak_shmem OBJECT shmem_steps.c)
  target_include_directories(soak_shmem SYSTEM PRIVATE ${LULL_SHMEM_INCLUDE})
  lull_warnings(soak_mpi)
  lull_warnings(soak_shmem)
endif()
