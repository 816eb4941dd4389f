add_executable(guest guest.c)
target_include_directories(guest PRIVATE ..)
target_link_libraries(guest PRIVATE standin-cuda Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(guest PRIVATE LINKER:-z,now)
