# Three products on one engine: liblull, the preloaded library and the lull command.

set(CMAKE_C_VISIBILITY_PRESET hidden)

# The C files in these folders, and in those below them if the name ends in /**.
function(lull_sources variable)
  set(all "")
  foreach(folder IN LISTS ARGN)
    if(folder MATCHES "(.*)/\\*\\*$")
      file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_MATCH_1}/*.c)
    else()
      file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    endif()
    list(APPEND all ${sources})
  endforeach()
  set(${variable} ${all} PARENT_SCOPE)
endfunction()

function(lull_setup target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC Threads::Threads)
  lull_warnings(${target})
endfunction()

lull_sources(engine base engine/**)
include(lib/build.cmake)
include(hook/build.cmake)
include(cmd/build.cmake)

# A project that fetches Lull uses the names that an installed Lull has.
add_library(lull::lull ALIAS lull-shared)
add_library(lull::static ALIAS lull-static)
add_executable(lull::program ALIAS lull)
set_target_properties(lull-shared PROPERTIES EXPORT_NAME lull)
set_target_properties(lull-static PROPERTIES EXPORT_NAME static)
set_target_properties(lull PROPERTIES EXPORT_NAME program)
install(TARGETS lull lull-static lull-shared EXPORT lull RUNTIME DESTINATION bin
        LIBRARY DESTINATION lib ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/lull DESTINATION include)
