/* A stand-in for the waits of libnvidia-opencl.so.1, for tests only. Preloaded over a real runtime,
 * it spins and reads the clock as NVIDIA's does, and waits for nothing that is queued later. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <time.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

/* NVIDIA's leaves its loop about once a second, and reads the clock from elsewhere. */
static void do_chores(void)
{
    clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
}

static cl_int spin(cl_event event)
{
    cl_command_queue queue = NULL;
    clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL);
    if (queue)
        clFlush(queue);
    cl_int status = 0;
    time_t chores_at = time(NULL);
    while (
        !clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL) &&
        status > CL_COMPLETE) {
        clock_gettime(CLOCK_MONOTONIC_RAW, &(struct timespec){0});
        if (chores_at != time(NULL))
            do_chores();
        chores_at = time(NULL);
    }
    return status;
}

static cl_int finish_own(cl_event own, cl_event *wanted)
{
    cl_int status = spin(own);
    if (wanted && !status)
        *wanted = own;
    else
        clReleaseEvent(own);
    return status;
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    for (cl_uint i = 0; event_list && i < num_events; i++)
        spin(event_list[i]);
    return NEXT(clWaitForEvents)(num_events, event_list);
}

cl_int clFinish(cl_command_queue command_queue)
{
    cl_event marker;
    cl_int error = clEnqueueMarkerWithWaitList(command_queue, 0, NULL, &marker);
    return error ? error : finish_own(marker, NULL);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    cl_event own;
    cl_int error = NEXT(clEnqueueReadBuffer)(command_queue, buffer, CL_FALSE, offset, size, ptr,
                                             num_events_in_wait_list, event_wait_list,
                                             blocking_read ? &own : event);
    return error || !blocking_read ? error : finish_own(own, event);
}
