# The auditor's unit tests. Their hashes come from other people's implementations.

find_library(LULL_CRYPT crypt)
find_library(LULL_ARGON2 argon2)
find_library(LULL_CRYPTO crypto)
if(NOT (LULL_CRYPT AND LULL_ARGON2 AND LULL_CRYPTO))
  lull_leave_out("the auditor's unit tests" "no libcrypt, libargon2 or libcrypto")
  return()
endif()

file(GLOB tests CONFIGURE_DEPENDS *_test.c)
file(GLOB helpers CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM helpers ${tests})

add_library(audit-test-helpers STATIC ${helpers})
target_include_directories(audit-test-helpers PUBLIC ..)
target_link_libraries(audit-test-helpers PUBLIC audit ${LULL_CMOCKA} ${LULL_CRYPT} ${LULL_ARGON2}
                                                ${LULL_CRYPTO})

foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  lull_unit_test(${source})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE audit-test-helpers)
endforeach()

target_link_options(binding_test PRIVATE -Wl,--wrap=lull_device_list,--wrap=fopen)
