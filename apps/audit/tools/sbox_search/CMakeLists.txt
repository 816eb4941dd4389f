# The search for S-box circuits. It is for developers, and is not installed.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(sbox-search ${sources})
set_target_properties(sbox-search PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
target_include_directories(sbox-search PRIVATE ../..)
target_link_libraries(sbox-search PRIVATE Threads::Threads)
target_compile_options(sbox-search PRIVATE -O3)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(sbox-search PRIVATE -mpopcnt)
endif()
lull_warnings(sbox-search)
