# Builds with this machine's compiler against the glibc that packaging/sysroot.py installs.

set(LULL_GLIBC 2.28)
get_filename_component(root ${CMAKE_CURRENT_LIST_DIR}/../build/glibc-2.28/sysroot REALPATH)

# glibc's files come from there. The headers of the libraries that load at run time stay the host's.
set(host_headers "-idirafter /usr/include -idirafter /usr/include/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu")
set(CMAKE_C_FLAGS_INIT "--sysroot=${root} -B${root}/usr/lib64 ${host_headers}")
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-L${root}/usr/lib64 -Wl,-rpath-link,${root}/lib64")
endforeach()

# Where the host's Jansson was compiled for glibc 2.38 or later, it calls strtoll by a newer name.
set(LULL_JANSSON ${root}/libjansson.a CACHE FILEPATH "")
if(NOT EXISTS ${LULL_JANSSON})
  execute_process(COMMAND cc -print-file-name=libjansson.a OUTPUT_VARIABLE hosts
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND objcopy --redefine-sym __isoc23_strtoll=strtoll ${hosts} ${LULL_JANSSON}
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
