add_executable(example-wait wait.c)
target_link_libraries(example-wait PRIVATE lull-shared)
set_target_properties(example-wait PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
lull_warnings(example-wait)
