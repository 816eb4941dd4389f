# What an install holds besides programs and libraries, and the packages that CPack makes.

include(CMakePackageConfigHelpers)
write_basic_package_version_file(lullConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT lull FILE lullTargets.cmake NAMESPACE lull:: DESTINATION lib/cmake/lull)
install(FILES lullConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/lullConfigVersion.cmake
        DESTINATION lib/cmake/lull)

configure_file(lull.pc.in lull.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lull.pc DESTINATION lib/pkgconfig)

install(FILES ../README.md ../LICENSE DESTINATION share/doc/lull)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/lull PATTERN __pycache__ EXCLUDE)

# For a site: see docs/site.md.
install(FILES site/config DESTINATION share/lull)
install(PROGRAMS site/slurm-task-prolog DESTINATION share/lull)
install(FILES site/modulefile DESTINATION share/lull/modulefiles/lull RENAME ${PROJECT_VERSION})

# The programs hold a copy of Jansson, whose licence asks that its notice go with them.
find_file(LULL_JANSSON_NOTICE NAMES copyright LICENSE NO_DEFAULT_PATH
          PATHS /usr/share/doc/libjansson-dev /usr/share/licenses/jansson)
if(LULL_JANSSON_NOTICE)
  file(REAL_PATH ${LULL_JANSSON_NOTICE} notice)
  install(FILES ${notice} DESTINATION share/doc/lull RENAME LICENSE.jansson)
endif()

function(lull_help_files program summary)
  install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME ${program})
  if(CMAKE_CROSSCOMPILING OR LULL_SANITIZE)
    return()
  endif()
  set(pages ${CMAKE_CURRENT_BINARY_DIR}/man-${program})
  add_custom_command(OUTPUT ${pages}/${program}.1 VERBATIM
                     DEPENDS ${program} man_pages.sh help_to_roff.awk
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man_pages.sh ${pages}
                             $<TARGET_FILE:${program}> ${summary})
  add_custom_target(man-${program} ALL DEPENDS ${pages}/${program}.1)
  install(DIRECTORY ${pages}/ DESTINATION share/man/man1)
endfunction()
if(TARGET lull)
  lull_help_files(lull ${PROJECT_DESCRIPTION})
endif()
if(TARGET lull-audit)
  lull_help_files(lull-audit "find weak passwords in hash files that you may test")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_PACKAGE_CONTACT "The Lull project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "GPU drivers, MPI libraries and thread pools spin while they wait. Lull makes an
unmodified CUDA, OpenCL, MPI, OpenSHMEM or OpenMP program give those cores back.
Also included: a profiler, a host checker, a tuner, a password auditor,
and the C library that they share.")
  if(LULL_GLIBC)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${LULL_GLIBC})")
  else()
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON) # The glibc needed depends on the one built with.
  endif()
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/triggers)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libhwloc15, libdw1, libncursesw6")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1, libfabric1, libsodium23")
  include(CPack)
endif()
