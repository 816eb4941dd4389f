lull_unit_test(tuner_test.c)
target_include_directories(tuner_test PRIVATE ..)
target_compile_definitions(tuner_test PRIVATE VERSION_1="${CMAKE_CURRENT_SOURCE_DIR}/version_1")

set(expressions arena.c columns.c evaluate.c functions.c parse.c value.c elements.c)
list(TRANSFORM expressions PREPEND ${PROJECT_SOURCE_DIR}/src/cmd/tune/spec/)
lull_unit_test(expression_test.c ${expressions})
target_include_directories(expression_test PRIVATE ..)
