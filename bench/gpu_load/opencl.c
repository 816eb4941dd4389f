/* The load on OpenCL, opened at run time: the first GPU, or else the first device of any kind. */
#include "device.h"

#include <stddef.h>

static const char *source = "kernel void churn(global uint *sink, ulong rounds) {"
                            "  uint x = get_global_id(0);"
                            "  while (rounds--) x = x * x + 7;"
                            "  *sink = x; }";
enum { TYPE_GPU = 4, DEVICE_NAME = 0x102B, READ_WRITE = 1, MOST_PLATFORMS = 16, NOT_FOUND = -1 };
#define TYPE_ANY UINT64_C(0xffffffff)

static int (*set_argument)(void *, unsigned, size_t, const void *);
static int (*enqueue)(void *, void *, unsigned, const size_t *, const size_t *, const size_t *,
                      unsigned, const void *, void *);
static int (*flush)(void *);
static int (*finish)(void *);
static void *loader, *kernel, *queue;

#define CALL(result, function, types, ...) \
    ((result(*) types)find_function(loader, #function))(__VA_ARGS__)

static void *first_device(uint64_t type)
{
    void *platforms[MOST_PLATFORMS], *device = NULL;
    unsigned count = 0;
    CALL(int, clGetPlatformIDs, (unsigned, void **, unsigned *), MOST_PLATFORMS, platforms, &count);
    for (unsigned i = 0; !device && i < count && i < MOST_PLATFORMS; i++)
        CALL(int, clGetDeviceIDs, (void *, uint64_t, unsigned, void **, unsigned *), platforms[i],
             type, 1, &device, NULL);
    return device;
}

static void open_device(char *name, int size)
{
    loader = open_library("libOpenCL.so.1");
    void *device = first_device(TYPE_GPU);
    device = device ? device : first_device(TYPE_ANY);
    check(device ? 0 : NOT_FOUND, "looking for an OpenCL device");
    int status = CALL(int, clGetDeviceInfo, (void *, unsigned, size_t, void *, size_t *), device,
                      DEVICE_NAME, (size_t)size, name, NULL);
    check(status, "clGetDeviceInfo");
    void *context =
        CALL(void *, clCreateContext, (void *, unsigned, void **, void *, void *, int *), NULL, 1,
             &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    queue = CALL(void *, clCreateCommandQueue, (void *, void *, uint64_t, int *), context, device,
                 0, &status);
    check(status, "clCreateCommandQueue");
    void *program =
        CALL(void *, clCreateProgramWithSource, (void *, unsigned, const char **, size_t *, int *),
             context, 1, &source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    check(CALL(int, clBuildProgram, (void *, unsigned, void **, const char *, void *, void *),
               program, 1, &device, "", NULL, NULL),
          "clBuildProgram");
    kernel = CALL(void *, clCreateKernel, (void *, const char *, int *), program, "churn", &status);
    check(status, "clCreateKernel");
    void *sink = CALL(void *, clCreateBuffer, (void *, uint64_t, size_t, void *, int *), context,
                      READ_WRITE, sizeof(unsigned), NULL, &status);
    check(status, "clCreateBuffer");
    set_argument = find_function(loader, "clSetKernelArg");
    enqueue = find_function(loader, "clEnqueueNDRangeKernel");
    flush = find_function(loader, "clFlush");
    finish = find_function(loader, "clFinish");
    check(set_argument(kernel, 0, sizeof sink, &sink), "clSetKernelArg");
}

static void launch(uint64_t rounds)
{
    const size_t one = 1;
    check(set_argument(kernel, 1, sizeof rounds, &rounds), "clSetKernelArg");
    check(enqueue(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL), "launch");
    check(flush(queue), "clFlush");
}

static void wait_in_finish(void)
{
    check(finish(queue), "clFinish");
}

const struct device opencl_device = {open_device, launch, wait_in_finish, NULL};
