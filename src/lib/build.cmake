# liblull. Threads keep its destructors, so it must never be unloaded.

lull_sources(library lib lib/cache lib/device lib/sizing lib/tune lib/verify)
add_library(lull-objects OBJECT ${engine} ${library})
add_library(lull-static STATIC $<TARGET_OBJECTS:lull-objects>)
add_library(lull-shared SHARED $<TARGET_OBJECTS:lull-objects>)
target_link_libraries(lull-static PUBLIC m rt ${CMAKE_DL_LIBS})
target_link_libraries(lull-shared PRIVATE m rt ${CMAKE_DL_LIBS})
set_target_properties(lull-static lull-shared PROPERTIES OUTPUT_NAME lull)
set_target_properties(lull-shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_options(lull-shared PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/lull.map,-z,nodelete,-z,defs)
foreach(target lull-objects lull-static lull-shared)
  lull_setup(${target})
endforeach()

# The model's sums are nearly all of a search's own cost, and vectorise only in another order.
set_source_files_properties(lib/tune/model.c PROPERTIES COMPILE_OPTIONS
    "-O3;-fassociative-math;-ffinite-math-only;-fno-signed-zeros;-fno-trapping-math;-fno-math-errno")

include(lib/device/build.cmake)
include(lib/remote/build.cmake)
