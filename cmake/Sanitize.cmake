# Builds everything with the sanitizers in LULL_SANITIZE. tests/sanitize/run.py runs the tests so.

set(LULL_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
if(NOT LULL_SANITIZE)
  return()
endif()
if(NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
  message(FATAL_ERROR "LULL_SANITIZE needs GCC, whose sanitizer runtimes can be preloaded")
endif()

# Line numbers are all that a report needs, and tracking variables is most of the compile time.
# The thread sanitizer does not model fences; Lull's order only atomics that other processes read.
add_compile_options(-fsanitize=${LULL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer
                    -g1 -Wno-tsan)
add_link_options(-fsanitize=${LULL_SANITIZE})

# `lull run` preloads the runtime, so that the instrumented hook works in any program.
string(REGEX MATCH "address|thread" kind ${LULL_SANITIZE})
if(kind)
  string(SUBSTRING ${kind} 0 1 letter)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${letter}san.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_compile_definitions(LL_SANITIZER_RUNTIME="${runtime}")
endif()

function(lull_sanitize_exceptions)
  # The runtimes call dlsym before they are ready to check anything.
  set(hook ${PROJECT_SOURCE_DIR}/src/hook)
  set_property(SOURCE ${hook}/loader/dlsym.c ${hook}/loader/resolve.c ${hook}/loader/runtime.c
               TARGET_DIRECTORY lull-hook APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=address,thread)
  set_target_properties(lull-hook PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)

  # Instrumented, these take far too long to compile at their usual level.
  set(formats ${PROJECT_SOURCE_DIR}/apps/audit/formats)
  file(GLOB_RECURSE unrolled ${formats}/*.simd.c)
  file(GLOB_RECURSE longest ${formats}/nt/*.simd.c)
  set_property(SOURCE ${unrolled} TARGET_DIRECTORY audit APPEND PROPERTY COMPILE_OPTIONS -O2)
  set_property(SOURCE ${longest} TARGET_DIRECTORY audit APPEND PROPERTY COMPILE_OPTIONS -Og)
  set_property(SOURCE ${hook}/runtimes/mpi/wrappers.c ${hook}/runtimes/shmem/wrappers.c
               TARGET_DIRECTORY lull-hook APPEND PROPERTY COMPILE_OPTIONS -O1)

  # Plain arithmetic that the tests run so much of that, instrumented, they would time out.
  set_property(SOURCE ${formats}/pbkdf2/rounds.simd.c TARGET_DIRECTORY audit APPEND
               PROPERTY COMPILE_OPTIONS -fno-sanitize=all)
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/lib/tune/model.c TARGET_DIRECTORY lull-objects APPEND
               PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)

  # These stand for other people's programs and preloaded tools.
  foreach(target bystander bystander_static profiler progress_thief other_clock sleep_witness faulty_mpi)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE -fno-sanitize=all)
      target_link_options(${target} PRIVATE -fno-sanitize=all)
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL lull_sanitize_exceptions)
