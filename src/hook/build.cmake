# Thousands of small functions, which inline what they need from headers. Optimising them at link
# time, or tracking their variables for a debugger, would only slow every build.
set_source_files_properties(hook/mpi/wrappers.c hook/shmem/wrappers.c PROPERTIES
                            COMPILE_OPTIONS "-fno-lto;-g1")
# Merged stores take their constants from another page, which a host-bound loop has cold.
set_source_files_properties(hook/cuda/wrappers.c PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
