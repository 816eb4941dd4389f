# The preloaded library. It needs libc alone, and exports nothing of the public API.

lull_sources(hooks hook/**)
add_library(lull-hook MODULE ${engine} ${hooks})
lull_setup(lull-hook)
target_compile_definitions(lull-hook PRIVATE LULL_API=)
target_link_libraries(lull-hook PRIVATE ${CMAKE_DL_LIBS})
# Binding a function on its first call would take 3 KiB of the caller's stack.
target_link_options(lull-hook PRIVATE LINKER:-z,defs,-z,nodelete,-z,now)
set_target_properties(lull-hook PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${LULL_PARTS})
install(TARGETS lull-hook LIBRARY DESTINATION lib/lull)

# Calls between its files are on the path of every message. Assembly in a file defeats this.
include(CheckIPOSupported)
check_ipo_supported(RESULT ipo)
set_target_properties(lull-hook PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${ipo})
set_source_files_properties(hook/loader/dlsym.c PROPERTIES COMPILE_OPTIONS -fno-lto)

# Thousands of small functions, which inline what they need from headers. Optimising them at link
# time, or tracking their variables for a debugger, would only slow every build.
set_source_files_properties(hook/runtimes/mpi/wrappers.c hook/runtimes/shmem/wrappers.c
                            PROPERTIES COMPILE_OPTIONS "-fno-lto;-g1")
# Merged stores take their constants from another page, which a host-bound loop has cold.
set_source_files_properties(hook/runtimes/cuda/wrappers.c PROPERTIES
                            COMPILE_OPTIONS -fno-tree-vectorize)
