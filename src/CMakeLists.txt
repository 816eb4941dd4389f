set(CMAKE_C_VISIBILITY_PRESET hidden)

function(lull_sources variable)
  list(TRANSFORM ARGN APPEND "/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

function(lull_setup target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC Threads::Threads)
  lull_warnings(${target})
endfunction()

# The library. Threads keep its destructors, so it must never be unloaded.
lull_sources(engine core job wait)
lull_sources(library cache device sizing tune verify)
add_library(lull-objects OBJECT ${engine} ${library})
add_library(lull-static STATIC $<TARGET_OBJECTS:lull-objects>)
add_library(lull-shared SHARED $<TARGET_OBJECTS:lull-objects>)
target_link_libraries(lull-static PUBLIC m ${CMAKE_DL_LIBS})
target_link_libraries(lull-shared PRIVATE m ${CMAKE_DL_LIBS})
set_target_properties(lull-static lull-shared PROPERTIES OUTPUT_NAME lull)
set_target_properties(lull-shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_options(lull-shared PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/lull.map,-z,nodelete)

# The preloaded library. It needs libc alone, and exports nothing of the public API.
lull_sources(hooks hook hook/cuda hook/opencl hook/mpi hook/shmem hook/record profile)
add_library(lull-hook MODULE ${engine} ${hooks})
target_compile_definitions(lull-hook PRIVATE LULL_API=)
target_link_libraries(lull-hook PRIVATE ${CMAKE_DL_LIBS})
# Binding a function on its first call would take 3 KiB of the caller's stack.
target_link_options(lull-hook PRIVATE LINKER:-z,defs,-z,nodelete,-z,now)
set_target_properties(lull-hook PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${LULL_PARTS})
# Calls between its files are on the path of every message. Assembly in a file defeats this.
include(CheckIPOSupported)
check_ipo_supported(RESULT ipo)
set_target_properties(lull-hook PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${ipo})
set_source_files_properties(hook/dlsym.c PROPERTIES COMPILE_OPTIONS -fno-lto)

# Jansson is linked in, so that `lull` starts fast and runs on hosts that lack it.
find_path(LULL_JANSSON_INCLUDE jansson.h REQUIRED)
find_library(LULL_JANSSON NAMES libjansson.a jansson REQUIRED)
lull_sources(tool cli run measure bench bench/atomics report doctor compare spec)
add_executable(lull ${tool})
set(page ${CMAKE_CURRENT_SOURCE_DIR}/report/page.html)
set_source_files_properties(report/html.c PROPERTIES OBJECT_DEPENDS ${page}
                            COMPILE_DEFINITIONS "LL_PAGE_FILE=\"${page}\"")
target_include_directories(lull SYSTEM PRIVATE ${LULL_JANSSON_INCLUDE})
target_link_libraries(lull PRIVATE lull-static ${LULL_JANSSON} m ${CMAKE_DL_LIBS})

file(GLOB parts CONFIGURE_DEPENDS */build.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()

foreach(target lull-objects lull-static lull-shared lull-hook lull)
  lull_setup(${target})
endforeach()

# A project that fetches Lull uses the names that an installed Lull has.
add_library(lull::lull ALIAS lull-shared)
add_library(lull::static ALIAS lull-static)
add_executable(lull::program ALIAS lull)
set_target_properties(lull-shared PROPERTIES EXPORT_NAME lull)
set_target_properties(lull-static PROPERTIES EXPORT_NAME static)
set_target_properties(lull PROPERTIES EXPORT_NAME program)
install(TARGETS lull lull-static lull-shared EXPORT lull RUNTIME DESTINATION bin
        LIBRARY DESTINATION lib ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS lull-hook LIBRARY DESTINATION lib/lull)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/lull DESTINATION include)
