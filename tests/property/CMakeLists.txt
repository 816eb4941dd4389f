include_directories(..)
lull_unit_test(claim_property_test.c)

add_executable(evaluate_lines evaluate_lines.c "$<FILTER:$<TARGET_OBJECTS:lull>,INCLUDE,/spec/(arena|evaluate|functions|parse|value)\\.c>")
target_include_directories(evaluate_lines PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(evaluate_lines PRIVATE lull-static)
lull_warnings(evaluate_lines)
