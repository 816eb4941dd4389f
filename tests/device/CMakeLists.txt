lull_unit_test(device_test.c)
lull_unit_test(kernel_cache_test.c)
target_compile_definitions(kernel_cache_test PRIVATE VERSION_1="${CMAKE_CURRENT_SOURCE_DIR}/version_1")

if(LULL_CUDA_INCLUDE)
  add_library(cuda_api_check OBJECT cuda_api_check.c)
  target_include_directories(cuda_api_check PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(cuda_api_check SYSTEM PRIVATE ${LULL_CUDA_INCLUDE})
endif()
