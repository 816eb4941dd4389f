/* OpenCL's memory, queues and events, and the back end's table. */
#include "lib/device/opencl/opencl.h"

#include "base/error.h"

static int buffer_create(struct lull_buffer *buffer)
{
    cl_int result;
    buffer->handle = ll_cl.CreateBuffer(buffer->device->context, CL_MEM_READ_WRITE, buffer->bytes,
                                        NULL, &result);
    return ll_opencl_check(result);
}

static void buffer_destroy(struct lull_buffer *buffer)
{
    ll_cl.ReleaseMemObject(buffer->handle);
}

/* Drivers pin what is mapped from a buffer in host memory. */
static int pinned_create(struct lull_device *device, struct ll_pinned *pinned)
{
    cl_int result;
    pinned->handle = ll_cl.CreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                        pinned->bytes, NULL, &result);
    if (!pinned->handle)
        return ll_opencl_check(result);
    pinned->memory =
        ll_cl.EnqueueMapBuffer(device->queue, pinned->handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                               0, pinned->bytes, 0, NULL, NULL, &result);
    if (result)
        ll_cl.ReleaseMemObject(pinned->handle);
    return ll_opencl_check(result);
}

static void pinned_destroy(struct lull_device *device, struct ll_pinned *pinned)
{
    ll_cl.EnqueueUnmapMemObject(device->queue, pinned->handle, pinned->memory, 0, NULL, NULL);
    ll_cl.Finish(device->queue);
    ll_cl.ReleaseMemObject(pinned->handle);
}

static int stream_create(struct lull_stream *stream)
{
    cl_int result;
    stream->handle = ll_cl.CreateCommandQueue(stream->device->context, stream->device->handle,
                                              CL_QUEUE_PROFILING_ENABLE, &result);
    return ll_opencl_check(result);
}

static void release(void **event)
{
    if (*event)
        ll_cl.ReleaseEvent(*event);
    *event = NULL;
}

static void stream_destroy(struct lull_stream *stream)
{
    release(&stream->marker);
    ll_cl.ReleaseCommandQueue(stream->handle);
}

/* Work that is not flushed need never start. A marker from before it no longer marks the end. */
static int submitted(struct lull_stream *stream, cl_int result)
{
    release(&stream->marker);
    return ll_opencl_check(result ? result : ll_cl.Flush(stream->handle));
}

static int write_buffer(struct lull_stream *stream, const struct lull_buffer *buffer,
                        uint64_t offset, const void *from, size_t bytes)
{
    return submitted(stream, ll_cl.EnqueueWriteBuffer(stream->handle, buffer->handle, CL_FALSE,
                                                      offset, bytes, from, 0, NULL, NULL));
}

static int read_buffer(struct lull_stream *stream, const struct lull_buffer *buffer,
                       uint64_t offset, void *to, size_t bytes)
{
    return submitted(stream, ll_cl.EnqueueReadBuffer(stream->handle, buffer->handle, CL_FALSE,
                                                     offset, bytes, to, 0, NULL, NULL));
}

static int fill_buffer(struct lull_stream *stream, const struct lull_buffer *buffer,
                       uint64_t offset, uint8_t value, uint64_t bytes)
{
    if (offset + bytes > INT32_MAX)
        return ll_opencl_fill_far(stream, buffer, offset, value, bytes);
    const uint32_t pattern = value * 0x01010101U;
    size_t width = (offset | bytes) % sizeof pattern ? 1 : sizeof pattern;
    return submitted(stream, ll_cl.EnqueueFillBuffer(stream->handle, buffer->handle, &pattern,
                                                     width, offset, bytes, 0, NULL, NULL));
}

static int launch_kernel(struct lull_stream *stream, const struct lull_kernel *kernel,
                         const struct lull_launch *launch)
{
    uint64_t shared = kernel->info.shared_bytes;
    for (cl_uint i = 0; i < launch->argument_count; i++) {
        const struct lull_argument *argument = &launch->arguments[i];
        shared += argument->buffer || argument->value ? 0 : argument->bytes;
        int status = ll_opencl_check(
            argument->buffer
                ? ll_cl.SetKernelArg(kernel->handle, i, sizeof(cl_mem), &argument->buffer->handle)
                : ll_cl.SetKernelArg(kernel->handle, i, argument->bytes, argument->value));
        if (status)
            return ll_fail(-status, "argument %u: %s", i + 1, lull_error());
    }
    /* Drivers report this as they do a crash, or abort. */
    if (shared > stream->device->info.shared_bytes)
        return ll_fail(EINVAL, "it needs more shared memory than a group can have");
    const size_t items[] = {launch->items[0], launch->items[1], launch->items[2]};
    const size_t group[] = {launch->group[0], launch->group[1], launch->group[2]};
    return submitted(stream, ll_cl.EnqueueNDRangeKernel(stream->handle, kernel->handle, 3, NULL,
                                                        items, group, 0, NULL, NULL));
}

static int mark(struct lull_stream *stream, void **marker)
{
    cl_event event = NULL;
    int status =
        submitted(stream, ll_cl.EnqueueMarkerWithWaitList(stream->handle, 0, NULL, &event));
    release(marker);
    *marker = event;
    return status;
}

static int poll_marker(cl_event marker)
{
    cl_int state = CL_COMPLETE;
    cl_int result =
        ll_cl.GetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return result || state < 0 ? ll_opencl_check(result ? result : state) : state == CL_COMPLETE;
}

static int stream_block(struct lull_stream *stream)
{
    release(&stream->marker);
    return ll_opencl_check(ll_cl.Finish(stream->handle));
}

/* A queue cannot be polled, and reports a failed command only when it is finished. */
static int stream_poll(struct lull_stream *stream)
{
    int status = stream->marker ? 0 : mark(stream, &stream->marker);
    if (status || (status = poll_marker(stream->marker)) <= 0)
        return status;
    status = stream_block(stream);
    return status ? status : 1;
}

static int event_record(struct lull_event *event, struct lull_stream *stream)
{
    return mark(stream, &event->handle);
}

static void event_destroy(struct lull_event *event)
{
    release(&event->handle);
}

static int event_poll(struct lull_event *event)
{
    return poll_marker(event->handle);
}

static int event_block(struct lull_event *event)
{
    cl_event marker = event->handle;
    return ll_opencl_check(ll_cl.WaitForEvents(1, &marker));
}

static int event_elapsed(const struct lull_event *start, const struct lull_event *end, int64_t *ns)
{
    cl_ulong times[2] = {0, 0};
    cl_int result = CL_SUCCESS;
    for (int i = 0; i < 2 && !result; i++)
        result = ll_cl.GetEventProfilingInfo((i ? end : start)->handle, CL_PROFILING_COMMAND_END,
                                             sizeof times[i], &times[i], NULL);
    *ns = (int64_t)(times[1] - times[0]);
    return ll_opencl_check(result);
}

const struct ll_backend ll_opencl_backend = {
    .name = "opencl",
    .count = ll_opencl_count,
    .describe = ll_opencl_describe,
    .open = ll_opencl_open,
    .close = ll_opencl_close,
    .free_bytes = ll_opencl_free_bytes,
    .buffer_create = buffer_create,
    .buffer_destroy = buffer_destroy,
    .pinned_create = pinned_create,
    .pinned_destroy = pinned_destroy,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .write = write_buffer,
    .read = read_buffer,
    .fill = fill_buffer,
    .launch = launch_kernel,
    .stream_poll = stream_poll,
    .event_record = event_record,
    .event_destroy = event_destroy,
    .event_poll = event_poll,
    .event_elapsed = event_elapsed,
    .stream_block = stream_block,
    .event_block = event_block,
    .compile = ll_opencl_compile,
    .load = ll_opencl_load,
    .unload = ll_opencl_unload,
    .kernel_create = ll_opencl_kernel_create,
    .kernel_destroy = ll_opencl_kernel_destroy,
};
