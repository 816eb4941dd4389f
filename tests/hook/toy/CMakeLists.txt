# A preloaded library with the toy as its only runtime. That it links shows that nothing outside a
# real runtime's folder needs that runtime.

include_directories(${PROJECT_SOURCE_DIR}/src)
add_library(toy SHARED library.c)
add_executable(toy_user user.c)
target_link_libraries(toy_user PRIVATE toy)

lull_preloaded(toy-hook ${PROJECT_BINARY_DIR}/tests/toy runtime.c)
target_compile_definitions(toy-hook PRIVATE HOOK_RUNTIME_LIST="${CMAKE_CURRENT_SOURCE_DIR}/list.def")
