add_executable(remote_user remote_user.c remote_faults.c)
target_link_libraries(remote_user PRIVATE lull-static)
lull_warnings(remote_user)
