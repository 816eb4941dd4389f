# Parts that are built only where their compilers or headers are, and the list of those left out.

function(lull_leave_out part reason)
  set_property(GLOBAL APPEND PROPERTY LULL_LEFT_OUT "${part} (${reason})")
endfunction()

function(lull_list_left_out)
  get_property(parts GLOBAL PROPERTY LULL_LEFT_OUT)
  set(text "")
  foreach(part IN LISTS parts)
    string(APPEND text "Left out: ${part}\n")
    message(STATUS "Left out: ${part}")
  endforeach()
  file(WRITE ${PROJECT_BINARY_DIR}/left-out.txt "${text}")
endfunction()

function(lull_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${LULL_WERROR}>:-Werror>)
endfunction()

find_path(LULL_CUDA_INCLUDE cuda.h PATHS /usr/local/cuda/include)
find_package(OpenCL QUIET)
