# A program for each parser. With LULL_FUZZ it is a libFuzzer target; otherwise it replays the
# inputs in corpus/ as a test.

option(LULL_FUZZ "Link the fuzz targets with libFuzzer; tests/fuzz/run.py sets this" OFF)

add_library(fuzz-support STATIC support.c "$<FILTER:$<TARGET_OBJECTS:lull>,EXCLUDE,/cmd/main>")
target_include_directories(fuzz-support PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz-support PUBLIC lull-static ${LULL_JANSSON})
if(LULL_FUZZ)
  target_link_options(fuzz-support PUBLIC -fsanitize=fuzzer)
  # The searchers are linked but never run here, and take minutes to instrument.
  foreach(bytes 16 32 64)
    if(TARGET audit-simd${bytes})
      target_compile_options(audit-simd${bytes} PRIVATE -O0 -g0 -fno-sanitize=all)
    endif()
  endforeach()
else()
  target_sources(fuzz-support PRIVATE replay.c)
endif()

function(lull_fuzz_target name)
  add_executable(fuzz-${name} ${name}.c)
  target_link_libraries(fuzz-${name} PRIVATE fuzz-support ${ARGN})
  lull_warnings(fuzz-${name})
  add_test(NAME fuzz-${name} COMMAND fuzz-${name} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  set_tests_properties(fuzz-${name} PROPERTIES TIMEOUT 120)
endfunction()

lull_fuzz_target(settings)
lull_fuzz_target(profile)
lull_fuzz_target(expression)
lull_fuzz_target(spec)
lull_fuzz_target(csv)
lull_fuzz_target(hashes audit)
lull_fuzz_target(mask audit)
lull_fuzz_target(session audit)
target_link_options(fuzz-spec PRIVATE LINKER:--wrap=lull_device_free_bytes)
target_sources(fuzz-spec PRIVATE json_mutator.c)
target_sources(fuzz-session PRIVATE json_mutator.c ${PROJECT_SOURCE_DIR}/apps/audit/cli/options.c)
