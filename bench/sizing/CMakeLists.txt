# Batch sizing beside a full sweep, and the verified benchmark beside a long run. See run.sh.

add_executable(sizing-bench main.c sweep.c work.c ${PROJECT_SOURCE_DIR}/src/cmd/common/statistics/stats.c)
target_include_directories(sizing-bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(sizing-bench PRIVATE lull-static)
lull_warnings(sizing-bench)
