/* Compiles only if the hook's copy of OpenCL's constants matches cl.h. */
#include "hook/runtimes/opencl/opencl.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define SAME(ours, theirs) _Static_assert((ours) == (theirs), #ours)

SAME(OPENCL_INVALID_OPERATION, CL_INVALID_OPERATION);
SAME(OPENCL_KERNEL_NAME, CL_KERNEL_FUNCTION_NAME);
