# The one-sided API. A back end loads its library when it is used. Most need its headers to build.

lull_sources(remote_sources lib/remote lib/remote/shmem)
target_sources(lull-objects PRIVATE ${remote_sources} lib/remote/launch/meeting.c lib/remote/launch/pmi.c)
find_package(PkgConfig QUIET)

# Looks for HEADER, with the help of the pkg-config module, and sets LULL_<NAME>_INCLUDE.
function(lull_find_remote_header name header module)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${name} QUIET ${module})
  endif()
  find_path(LULL_${name}_INCLUDE ${header} HINTS ${${name}_INCLUDE_DIRS})
endfunction()

function(lull_remote_objects part name users)
  add_library(${part} OBJECT ${ARGN})
  lull_setup(${part})
  target_include_directories(${part} SYSTEM PRIVATE ${LULL_${name}_INCLUDE})
  foreach(user IN LISTS users)
    target_sources(${user} PRIVATE $<TARGET_OBJECTS:${part}>)
  endforeach()
endfunction()

# Builds the sources against those headers, which are kept from all other sources since the two
# MPIs' have the same names.
function(lull_remote_part name title)
  if(NOT LULL_${name}_INCLUDE)
    lull_leave_out("one-sided operations ${title}" "no headers in LULL_${name}_INCLUDE")
    return()
  endif()
  string(TOLOWER lull-${name} part)
  lull_remote_objects(${part} ${name} "lull-static;lull-shared" ${ARGN})
  target_compile_definitions(lull-objects PRIVATE LL_HAVE_${name})
endfunction()

lull_find_remote_header(FABRIC rdma/fabric.h libfabric)
lull_find_remote_header(PMIX pmix.h pmix)
lull_find_remote_header(MPICH mpio.h mpich)
lull_find_remote_header(OPENMPI mpi_portable_platform.h ompi-c)
lull_find_remote_header(SHMEM shmem-compat.h ompi-c) # for the tests alone

lull_sources(fabric_sources lib/remote/fabric)
lull_remote_part(FABRIC "over libfabric" ${fabric_sources})
lull_remote_part(PMIX "under Open MPI's launcher" lib/remote/launch/pmix.c)
lull_sources(mpi_sources lib/remote/mpi)
lull_remote_part(MPICH "over MPICH" ${mpi_sources})
lull_remote_part(OPENMPI "over Open MPI" ${mpi_sources})
