# One thread of lull-audit's Argon2 and PBKDF2 beside libargon2 and OpenSSL.

find_library(LULL_ARGON2 argon2)
find_library(LULL_CRYPTO crypto)
if(NOT (LULL_ARGON2 AND LULL_CRYPTO))
  lull_leave_out("the benchmark beside libargon2 and OpenSSL" "one of them is missing")
  return()
endif()

add_executable(audit-cpu kdf_cpu.c)
set_target_properties(audit-cpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/bin)
target_include_directories(audit-cpu PRIVATE ${PROJECT_SOURCE_DIR}/tests/audit)
target_link_libraries(audit-cpu PRIVATE audit ${LULL_ARGON2} ${LULL_CRYPTO})
lull_warnings(audit-cpu)
