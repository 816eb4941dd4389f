# The preloaded library. It needs libc alone, and exports nothing of the public API.

include(CheckIPOSupported)
check_ipo_supported(RESULT LULL_IPO)

# Makes it in `folder`, with the runtimes in the further sources.
function(lull_preloaded target folder)
  set(src ${PROJECT_SOURCE_DIR}/src)
  lull_sources(sources ${src}/base ${src}/engine/** ${src}/hook/loader ${src}/hook/waiting
               ${src}/hook/record ${src}/hook/runtimes)
  add_library(${target} MODULE ${sources} ${ARGN})
  lull_setup(${target})
  target_compile_definitions(${target} PRIVATE LULL_API=)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  # For a quick start: see loader/start.h. What leads to ll_aside()'s stack is bound at once.
  target_link_options(${target} PRIVATE -nostartfiles LINKER:-z,defs,-z,nodelete,-z,lazy
                      LINKER:-z,noseparate-code)
  set_source_files_properties(${src}/base/aside.c PROPERTIES COMPILE_OPTIONS "-fno-lto;-fno-plt")
  # The unwinder, which finds call sites, is linked in.
  target_link_options(${target} PRIVATE -static-libgcc)
  # Calls between its files are on the path of every message. Assembly in a file defeats this.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME lull-hook LIBRARY_OUTPUT_DIRECTORY ${folder}
                        C_VISIBILITY_PRESET hidden INTERPROCEDURAL_OPTIMIZATION "${LULL_IPO}")
  set_source_files_properties(${src}/hook/loader/dlsym.c PROPERTIES COMPILE_OPTIONS -fno-lto)
endfunction()

file(GLOB runtimes CONFIGURE_DEPENDS hook/runtimes/*/*.c)
lull_preloaded(lull-hook ${LULL_PARTS} ${runtimes})
install(TARGETS lull-hook LIBRARY DESTINATION lib/lull)

# Thousands of small functions, which inline what they need from headers. Optimising them at link
# time, or tracking their variables for a debugger, would only slow every build.
set_source_files_properties(hook/runtimes/mpi/wrappers.c hook/runtimes/shmem/wrappers.c
                            PROPERTIES COMPILE_OPTIONS "-fno-lto;-g1")
set_source_files_properties(hook/runtimes/threads/gates.c PROPERTIES COMPILE_OPTIONS -fno-lto)
# Merged stores take their constants from another page, which a host-bound loop has cold.
set_source_files_properties(hook/runtimes/cuda/wrappers.c PROPERTIES
                            COMPILE_OPTIONS -fno-tree-vectorize)
