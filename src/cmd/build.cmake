# The lull command. Jansson is linked in, so that it starts fast and runs on hosts that lack it.

find_path(LULL_JANSSON_INCLUDE jansson.h REQUIRED)
find_library(LULL_JANSSON NAMES libjansson.a jansson REQUIRED)
lull_sources(command cmd/**)
list(FILTER command EXCLUDE REGEX "/cmd/(run/witness/|bench/atomics/plain/(fabric|mpi))")
add_executable(lull ${command})
lull_setup(lull)
target_include_directories(lull SYSTEM PRIVATE ${LULL_JANSSON_INCLUDE})
target_link_libraries(lull PRIVATE lull-static ${LULL_JANSSON} m ${CMAKE_DL_LIBS})

lull_embed(lull ll_page_style cmd/common/page/page.css)
lull_embed(lull ll_report_script cmd/report/page.js)

# The plain loops of `lull bench atomics` that need a library's headers.
function(lull_plain_loop name source)
  if(LULL_${name}_INCLUDE)
    string(TOLOWER lull-${name}-bench part)
    lull_remote_objects(${part} ${name} lull cmd/bench/atomics/plain/${source})
    target_compile_definitions(lull PRIVATE LL_HAVE_${name})
  endif()
endfunction()
lull_plain_loop(FABRIC fabric.c)
lull_plain_loop(MPICH mpi.c)
lull_plain_loop(OPENMPI mpi.c)

# The process that tells `lull run` which signals the whole job got: see witness.h.
add_executable(signal-witness cmd/run/witness/main.c base/text.c)
lull_setup(signal-witness)
set_target_properties(signal-witness PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LULL_PARTS})
add_dependencies(lull signal-witness)
install(TARGETS signal-witness RUNTIME DESTINATION lib/lull)
