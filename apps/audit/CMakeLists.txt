# lull-audit, which sees Lull's public headers only. All but its command line is a library, for
# the tests.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^(bench|tools)/")
set(vector_sources ${sources})
set(cli_sources ${sources})
list(FILTER vector_sources INCLUDE REGEX "\\.simd\\.c$")
list(FILTER cli_sources INCLUDE REGEX "^cli/")
list(REMOVE_ITEM sources ${vector_sources} ${cli_sources})

function(audit_setup target)
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PUBLIC ${LULL_JANSSON_INCLUDE})
  target_link_libraries(${target} PUBLIC lull-static ${LULL_JANSSON} ${CMAKE_DL_LIBS})
  lull_warnings(${target})
endfunction()

add_library(audit STATIC ${sources})
audit_setup(audit)

function(audit_vector_level bytes)
  add_library(audit-simd${bytes} OBJECT ${vector_sources})
  audit_setup(audit-simd${bytes})
  target_compile_definitions(audit-simd${bytes} PRIVATE AUDIT_SIMD_BYTES=${bytes})
  target_compile_options(audit-simd${bytes} PRIVATE -O3 ${ARGN})
  target_sources(audit PRIVATE $<TARGET_OBJECTS:audit-simd${bytes}>)
endfunction()
audit_vector_level(16)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  audit_vector_level(32 -mavx2)
  audit_vector_level(64 -mavx512f -mavx512vl -mavx512bw)
endif()

# Each format lists the kernel sources that it embeds.
file(GLOB kernel_lists CONFIGURE_DEPENDS formats/*/kernels.cmake)
foreach(list IN LISTS kernel_lists)
  include(${list})
endforeach()

add_executable(lull-audit ${cli_sources})
audit_setup(lull-audit)
target_link_libraries(lull-audit PUBLIC audit)
install(TARGETS lull-audit RUNTIME DESTINATION bin)
# Where the README's links expect them.
install(DIRECTORY docs DESTINATION share/doc/lull/apps/audit)

if(LULL_TESTS)
  add_subdirectory(bench)
  add_subdirectory(tools/sbox_search)
endif()
