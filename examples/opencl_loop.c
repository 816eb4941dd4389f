/* A plain OpenCL loop that adopts the wait engine: finish_cheaply() takes the place of clFinish().
 *
 *   cc opencl_loop.c -llull -lOpenCL */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <lull/wait.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 50 };
static const char *source = "__kernel void count(__global volatile uint *total) {\n"
                            "    for (int i = 0; i < 1000000; i++) *total += 1;\n"
                            "}\n";

static void check(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", status);
        exit(1);
    }
}

/* An event that failed has a negative state, and ends the wait too. */
static int has_ended(void *event)
{
    cl_int state;
    return clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) ||
           state <= CL_COMPLETE;
}

/* Launches that take equally long share a key, so Lull learns when to wake. */
static void finish_cheaply(cl_command_queue queue, cl_event last, uint64_t key)
{
    struct lull_work work = {.size = sizeof work, .key = key};
    check(clFlush(queue)); /* Asking about an event does not start its work. */
    if (lull_wait(has_ended, last, &work))
        fprintf(stderr, "%s\n", lull_error());
    check(clWaitForEvents(1, &last)); /* Returns at once, with the launch's own status. */
}

static cl_kernel build_kernel(cl_context context)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "count", &status);
    check(status);
    clReleaseProgram(program);
    return kernel;
}

static cl_uint count(cl_context context, cl_command_queue queue)
{
    cl_int status;
    cl_uint total = 0;
    cl_kernel kernel = build_kernel(context);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof total, &total, &status);
    check(status);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    for (int step = 0; step < STEPS; step++) {
        cl_event event;
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &event));
        finish_cheaply(queue, event, (uintptr_t)kernel);
        clReleaseEvent(event);
    }
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof total, &total, 0, NULL, NULL));
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    return total;
}

int main(void)
{
    cl_int status;
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);

    cl_uint total = count(context, queue);
    struct lull_wait_stats stats = {.size = sizeof stats};
    lull_wait_stats(&stats);
    printf("counted to %u; waited %.3f s and gave back %.3f s\n", total,
           (double)stats.waited_ns * 1e-9, (double)stats.given_back_ns * 1e-9);

    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
