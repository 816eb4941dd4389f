/* The OpenCL back end of a build that had no OpenCL headers. */
#include "lib/device/backend.h"

#include "base/error.h"

#ifndef LL_HAVE_OPENCL
static int count(void)
{
    return ll_fail(ENODEV, "Lull was built without OpenCL's headers");
}

const struct ll_backend ll_opencl_backend = {.name = "opencl", .count = count};
#endif
