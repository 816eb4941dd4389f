/* An OpenCL program, linked to the loader, that waits in every way that Lull hooks. Prints its
 * device, then for each case its name, a checksum, the microseconds of a cycle and the share of a
 * core that its thread used.
 *
 *   opencl_user [KERNEL_ROUNDS] */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WORDS = 4, CYCLES = 12 };
static const char *source = "kernel void churn(global uint *data, uint rounds) {"
                            "  uint x = data[0]; while (rounds--) x = x * x + (x >> 7) + rounds;"
                            "  data[0] = x; }";

static cl_context context;
static cl_command_queue queue, unordered;
static cl_kernel kernel;
static cl_mem data;
static unsigned long sum;

static void note(long value)
{
    sum = sum * 1000003 + (unsigned long)value;
}

static void launch(cl_event *event)
{
    note(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, event));
}

static void finish(void)
{
    launch(NULL);
    note(clFinish(queue));
}

static void wait_for_events(void)
{
    cl_event events[2];
    launch(&events[0]);
    launch(&events[1]);
    note(clWaitForEvents(2, events));
    cl_int status = -1;
    clGetEventInfo(events[1], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    note(status);
    clReleaseEvent(events[0]);
    clReleaseEvent(events[1]);
}

static void blocking_read(void)
{
    cl_uint word = 0;
    launch(NULL);
    note(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL));
    note(word);
}

static void blocking_rectangle(void)
{
    cl_uint word = 0;
    const size_t origin[3] = {0}, region[3] = {sizeof word, 1, 1};
    cl_event event = NULL;
    launch(NULL);
    note(clEnqueueReadBufferRect(queue, data, CL_TRUE, origin, origin, region, 0, 0, 0, 0, &word, 0,
                                 NULL, &event));
    note(clReleaseEvent(event));
    note(word);
}

static void blocking_write(void)
{
    launch(NULL);
    note(clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, 4, &(cl_uint){5}, 0, NULL, NULL));
    note(clFinish(queue));
}

static void blocking_map(void)
{
    cl_int error = -1;
    launch(NULL);
    cl_uint *word =
        clEnqueueMapBuffer(queue, data, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, &error);
    note(error ? error : (long)*word);
    note(clEnqueueUnmapMemObject(queue, data, word, 0, NULL, NULL));
}

static void out_of_order(void)
{
    cl_uint word = 0;
    cl_event done;
    note(clFinish(queue));
    note(clEnqueueNDRangeKernel(unordered, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &done));
    note(clEnqueueReadBuffer(unordered, data, CL_TRUE, 0, sizeof word, &word, 1, &done, NULL));
    note(word);
    clReleaseEvent(done);
}

static void errors(void)
{
    note(clFinish(NULL));
    note(clWaitForEvents(0, NULL));
    note(clWaitForEvents(1, &(cl_event){NULL}));
    note(clEnqueueReadBuffer(queue, data, CL_TRUE, 1 << 20, 4, &(cl_uint){0}, 0, NULL, NULL));
}

static void set_up(cl_uint rounds)
{
    cl_platform_id platform;
    cl_device_id device;
    char name[256];
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        exit(77);
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    puts(name);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    unordered = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, "", NULL, NULL))
        exit(1);
    kernel = clCreateKernel(program, "churn", NULL);
    cl_uint words[WORDS] = {3};
    data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof words, words, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &data);
    clSetKernelArg(kernel, 1, sizeof rounds, &rounds);
}

static double seconds(clockid_t clock)
{
    struct timespec t;
    clock_gettime(clock, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static void run(const char *name, void (*cycle)(void))
{
    cycle();
    double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < CYCLES; i++)
        cycle();
    wall = seconds(CLOCK_MONOTONIC) - wall;
    printf("%s %016lx %.1f %.3f\n", name, sum, wall / CYCLES * 1e6,
           (seconds(CLOCK_THREAD_CPUTIME_ID) - cpu) / wall);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    set_up(argc > 1 ? (cl_uint)strtoul(argv[1], NULL, 10) : 2000000);
#define RUN(cycle) run(#cycle, cycle)
    RUN(finish);
    RUN(wait_for_events);
    RUN(blocking_read);
    RUN(blocking_rectangle);
    RUN(blocking_write);
    RUN(blocking_map);
    RUN(errors);
    RUN(out_of_order);
    return 0;
}
