# The ordinary programs that `lull bench` runs without and with Lull.

add_executable(gpu-load gpu_load/main.c gpu_load/cuda.c gpu_load/opencl.c)
target_link_libraries(gpu-load PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(gpu-load PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LULL_PARTS})
lull_warnings(gpu-load)
install(TARGETS gpu-load RUNTIME DESTINATION lib/lull)

# Shipped as source, to be compiled by whichever MPI or OpenMP the user wants measured.
configure_file(mpi_load.c ${LULL_PARTS}/mpi_load.c COPYONLY)
configure_file(openmp_load.c ${LULL_PARTS}/openmp_load.c COPYONLY)
install(FILES mpi_load.c openmp_load.c DESTINATION lib/lull)

# Only checked here. Their benchmark compiles them beside each program's inputs.
add_library(preloads OBJECT programs/stolen.c programs/unsteady.c)
lull_warnings(preloads)

# Benchmarks of the library's parts, each a folder with its own list.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/bin)
foreach(list IN LISTS lists)
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
