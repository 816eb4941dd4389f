/* Scenes on the first OpenCL device. A user event stands for the gate. */
#include "scenes.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *source = "kernel void store(global int *cell, uint rounds, int value) {"
                            "  uint x = rounds; while (rounds--) x = x * x + 12345;"
                            "  cell[1] = x; cell[0] = value; }";
enum { FINISH, WAIT_FOR_EVENT, READ, WAITS };
enum { NS_PER_ROUND = 2, DEADLOCK_SECONDS = 2 };

static cl_context context;
static cl_command_queue queues[STREAMS];
static cl_kernel kernels[STREAMS];
static cl_mem cells[STREAMS];
static cl_event gate;
static _Atomic cl_event event;
static pthread_t watchdog;
static pthread_mutex_t shut = PTHREAD_MUTEX_INITIALIZER;
static bool deadlocked, waits_for_later_work;

static int store(int stream, int64_t length, int value, bool gated)
{
    cl_uint rounds = gated ? 0 : (cl_uint)(length / NS_PER_ROUND);
    clSetKernelArg(kernels[stream], 1, sizeof rounds, &rounds);
    clSetKernelArg(kernels[stream], 2, sizeof value, &value);
    int code = clEnqueueNDRangeKernel(queues[stream], kernels[stream], 1, NULL, &(size_t){1}, NULL,
                                      gated, gated ? &gate : NULL, NULL);
    return code ? code : clFlush(queues[stream]);
}

static int settle(int stream, int *value)
{
    int code = clEnqueueReadBuffer(queues[stream], cells[stream], CL_TRUE, 0, sizeof *value, value,
                                   0, NULL, NULL);
    *value = deadlocked ? -1 : *value;
    return code;
}

static void open_runtime(void)
{
    cl_platform_id platform;
    cl_device_id device;
    char name[256];
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        exit(77);
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    puts(name);
    /* PoCL's clFinish and blocking reads last until the queue is empty. */
    waits_for_later_work = !strstr(name, "NVIDIA") && !getenv("SCENES_OVER_STANDIN");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, "", NULL, NULL))
        exit(1);
    for (int i = 0, value; i < STREAMS; i++) {
        queues[i] = clCreateCommandQueue(context, device, 0, NULL);
        kernels[i] = clCreateKernel(program, "store", NULL);
        cells[i] = clCreateBuffer(context, 0, 2 * sizeof value, NULL, NULL);
        clSetKernelArg(kernels[i], 0, sizeof(cl_mem), &cells[i]);
        if (store(i, 0, 0, false) || settle(i, &value))
            exit(1);
    }
}

static void *open_gate_at_last(void *unused)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += DEADLOCK_SECONDS;
    deadlocked = pthread_mutex_timedlock(&shut, &limit) != 0;
    if (!deadlocked)
        pthread_mutex_unlock(&shut);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return unused;
}

static void set_gate(bool open)
{
    if (open) {
        pthread_mutex_unlock(&shut);
        pthread_join(watchdog, NULL);
        return;
    }
    gate = clCreateUserEvent(context, NULL);
    pthread_mutex_lock(&shut);
    pthread_create(&watchdog, NULL, open_gate_at_last, NULL);
}

static int record(int stream)
{
    cl_event marker = NULL;
    int code = clEnqueueMarkerWithWaitList(queues[stream], 0, NULL, &marker);
    event = marker;
    return code;
}

static int wait_for(int how, int stream, int *value)
{
    if (how == FINISH)
        return clFinish(queues[stream]);
    if (how == WAIT_FOR_EVENT)
        return clWaitForEvents(1, &(cl_event){event});
    return clEnqueueReadBuffer(queues[stream], cells[stream], CL_TRUE, 0, sizeof *value, value, 0,
                               NULL, NULL);
}

static bool keeps_to_its_work(int how)
{
    return how == WAIT_FOR_EVENT || !waits_for_later_work;
}

// clang-format off
static void join(void) {}
static int begin_capture(int mode) { return NOT_OFFERED; }
static int end_capture(void) { return NOT_OFFERED; }
// clang-format on

const struct api scenes_opencl = {
    "opencl",      open_runtime, join,  store,    set_gate,          record,
    begin_capture, end_capture,  WAITS, wait_for, keeps_to_its_work, settle};
