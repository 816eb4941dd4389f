cmake_minimum_required(VERSION 3.21)
file(STRINGS include/lull/lull.h version_line REGEX "define LULL_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(lull VERSION ${version} LANGUAGES C
        DESCRIPTION "make GPU and MPI programs wait cheaply at full speed")

option(LULL_WERROR "Treat warnings in Lull's own source as errors" OFF)
option(LULL_TESTS "Build the examples and tools, and the tests if cmocka is there" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_definitions(_GNU_SOURCE)

# The build tree has the shape of an install, since `lull` finds its parts from its own path.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(LULL_PARTS ${PROJECT_BINARY_DIR}/lib/lull)

find_package(Threads REQUIRED)
include(cmake/Embed.cmake)
include(cmake/Optional.cmake)
include(cmake/Sanitize.cmake)

add_subdirectory(src)
add_subdirectory(apps/audit)
add_subdirectory(bench)
if(LULL_TESTS)
  add_subdirectory(examples)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(packaging)
lull_list_left_out()
