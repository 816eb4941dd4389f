# Unit tests (*_test.c, cmocka), and the programs that the end-to-end tests (test_*.py) run.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

find_library(LULL_CMOCKA cmocka)
if(NOT LULL_CMOCKA)
  lull_leave_out("the tests" "no cmocka")
  return()
endif()

function(lull_unit_test source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} ${ARGN})
  target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE lull-static ${LULL_CMOCKA})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77 ENVIRONMENT
                       "LULL_CONFIG=/dev/null;LULL_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endfunction()

lull_unit_test(core/settings_test.c)
lull_unit_test(hook/idle_loop_test.c)
lull_unit_test(job/doorbell_test.c)
lull_unit_test(wait/api_test.c)
lull_unit_test(wait/guard_test.c wait/simulator.c)
lull_unit_test(wait/policy_test.c wait/simulator.c)
lull_unit_test(wait/spread_test.c)
lull_unit_test(wait/supply_test.c)
file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE})
foreach(list IN LISTS lists)
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

include_directories(. ${PROJECT_SOURCE_DIR}/src)
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})

# Bound to itself, as the real driver is: its own look-ups must not find Lull's wrappers.
add_library(standin-cuda SHARED standin/cuda_driver.c)
set_target_properties(standin-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_options(standin-cuda PRIVATE LINKER:-Bsymbolic)

add_executable(cuda_user programs/cuda_user.c)
add_executable(cuda_user_linked programs/cuda_user.c)
target_compile_definitions(cuda_user_linked PRIVATE LINKED)
target_link_libraries(cuda_user_linked PRIVATE standin-cuda)

add_executable(bystander programs/bystander.c)
add_executable(bystander_static programs/bystander.c)
target_compile_definitions(bystander_static PRIVATE STATIC)
target_link_options(bystander_static PRIVATE -static)
add_library(profiler MODULE programs/profiler.c)
add_library(progress_thief MODULE programs/progress_thief.c)

if(OpenCL_FOUND)
  add_executable(opencl_user programs/opencl_user.c hook/opencl_layout.c)
  target_link_libraries(opencl_user PRIVATE OpenCL::OpenCL)
else()
  lull_leave_out("the OpenCL tests" "no OpenCL headers")
endif()

if(LULL_CUDA_INCLUDE)
  add_library(cuda_layout OBJECT hook/cuda_layout.c)
  target_include_directories(cuda_layout SYSTEM PRIVATE ${LULL_CUDA_INCLUDE})
else()
  lull_leave_out("the check of the CUDA hook against cuda.h" "no CUDA toolkit")
endif()
