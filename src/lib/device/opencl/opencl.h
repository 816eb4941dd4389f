/* What the files of the OpenCL back end share. It needs OpenCL 1.2. */
#ifndef LULL_LIB_DEVICE_OPENCL_OPENCL_H
#define LULL_LIB_DEVICE_OPENCL_OPENCL_H

#include "lib/device/backend.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

// clang-format off
#define LL_OPENCL_CALLS(X) \
    X(GetPlatformIDs) X(GetDeviceIDs) X(GetDeviceInfo) X(CreateContext) X(ReleaseContext) \
    X(CreateCommandQueue) X(ReleaseCommandQueue) X(Flush) X(Finish) X(CreateBuffer) \
    X(ReleaseMemObject) X(EnqueueMapBuffer) X(EnqueueUnmapMemObject) X(EnqueueWriteBuffer) \
    X(EnqueueReadBuffer) X(EnqueueFillBuffer) X(EnqueueNDRangeKernel) \
    X(EnqueueMarkerWithWaitList) X(GetEventInfo) X(GetEventProfilingInfo) X(WaitForEvents) \
    X(ReleaseEvent) X(CreateProgramWithSource) X(CreateProgramWithBinary) X(BuildProgram) \
    X(GetProgramBuildInfo) X(GetProgramInfo) X(ReleaseProgram) X(CreateKernel) X(GetKernelInfo) \
    X(GetKernelWorkGroupInfo) X(SetKernelArg) X(ReleaseKernel)
// clang-format on

#define LL_OPENCL_FIELD(name) __typeof__(cl##name) *name;
extern struct ll_opencl {
    LL_OPENCL_CALLS(LL_OPENCL_FIELD)
} ll_cl;

/* An OpenCL status as 0 or a negative errno with its message. */
int ll_opencl_check(cl_int result);

/* The back end's operations that stand in devices.c, fill.c and program.c. */
int ll_opencl_count(void);
int ll_opencl_describe(int index, struct lull_device_info *info);
int ll_opencl_open(int index, struct lull_device *device);
void ll_opencl_close(struct lull_device *device);
int ll_opencl_free_bytes(struct lull_device *device, uint64_t *bytes);

int ll_opencl_fill_far(struct lull_stream *stream, const struct lull_buffer *buffer,
                       uint64_t offset, uint8_t value, uint64_t bytes);

int ll_opencl_compile(struct lull_program *program, const struct ll_compilation *compilation,
                      struct ll_binary *binary);
int ll_opencl_load(struct lull_program *program, const struct ll_binary *binary);
void ll_opencl_unload(struct lull_program *program);
int ll_opencl_kernel_create(struct lull_program *program, const char *symbol,
                            struct lull_kernel *kernel);
void ll_opencl_kernel_destroy(struct lull_kernel *kernel);

#endif
