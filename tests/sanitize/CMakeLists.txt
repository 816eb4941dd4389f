add_executable(canary canary.c)
target_link_libraries(canary PRIVATE Threads::Threads)
