/* The load on the CUDA driver, opened at run time. PTX needs no toolkit on the user's machine. */
#include "device.h"

#include <stddef.h>

static const char ptx[] = ".version 6.0\n.target sm_50\n.address_size 64\n"
                          ".global .u32 sink;\n"
                          ".visible .entry churn(.param .u64 rounds) {\n"
                          "  .reg .u64 left; .reg .u32 x; .reg .pred more;\n"
                          "  ld.param.u64 left, [rounds]; mov.u32 x, %tid.x;\n"
                          "again:\n"
                          "  mad.lo.u32 x, x, x, 7; sub.u64 left, left, 1;\n"
                          "  setp.ne.u64 more, left, 0; @more bra again;\n"
                          "  st.global.u32 [sink], x; ret;\n}\n";
enum { EVENT_BLOCKING_AND_UNTIMED = 3, STREAM_NON_BLOCKING = 1 };

static int (*launch_kernel)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                            unsigned, void *, void **, void **);
static int (*synchronize_stream)(void *);
static int (*synchronize_event)(void *);
static int (*record_event)(void *, void *);
static void *kernel, *stream, *event;

static void open_device(char *name, int size)
{
    void *driver = open_library("libcuda.so.1"), *context, *module;
#define CALL(function, types, ...) \
    check(((int(*) types)find_function(driver, #function))(__VA_ARGS__), #function)
    int device;
    CALL(cuInit, (unsigned), 0);
    CALL(cuDeviceGet, (int *, int), &device, 0);
    CALL(cuDeviceGetName, (char *, int, int), name, size, device);
    CALL(cuDevicePrimaryCtxRetain, (void **, int), &context, device);
    CALL(cuCtxSetCurrent, (void *), context);
    CALL(cuModuleLoadData, (void **, const void *), &module, ptx);
    CALL(cuModuleGetFunction, (void **, void *, const char *), &kernel, module, "churn");
    CALL(cuStreamCreate, (void **, unsigned), &stream, STREAM_NON_BLOCKING);
    CALL(cuEventCreate, (void **, unsigned), &event, EVENT_BLOCKING_AND_UNTIMED);
    launch_kernel = find_function(driver, "cuLaunchKernel");
    synchronize_stream = find_function(driver, "cuStreamSynchronize");
    synchronize_event = find_function(driver, "cuEventSynchronize");
    record_event = find_function(driver, "cuEventRecord");
}

static void launch(uint64_t rounds)
{
    check(launch_kernel(kernel, 1, 1, 1, 32, 1, 1, 0, stream, (void *[]){&rounds}, NULL), "launch");
}

static void wait_spinning(void)
{
    check(synchronize_stream(stream), "cuStreamSynchronize");
}

static void wait_blocking(void)
{
    check(record_event(event, stream), "cuEventRecord");
    check(synchronize_event(event), "cuEventSynchronize");
}

const struct device cuda_device = {open_device, launch, wait_spinning, wait_blocking};
