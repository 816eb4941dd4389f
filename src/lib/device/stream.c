/* Streams and events: submitting work, and waiting for it. */
#include "lib/device/backend.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/sized.h"

#include <inttypes.h>
#include <lull/wait.h>
#include <stdlib.h>

/* CUDA stages a write up to this size without waiting for the stream. */
enum { STAGED_BYTES = 65536 };
/* A shorter transfer takes a few microseconds, and says nothing of how long a wait will be. */
enum { TELLING_BYTES = 262144 };
enum transfer { WRITE = 1, READ, FILL };

int lull_stream_create(struct lull_device *device, struct lull_stream **stream)
{
    *stream = calloc(1, sizeof **stream);
    if (!*stream)
        return ll_fail(ENOMEM, "no memory for a stream");
    (*stream)->device = device;
    int status = device->backend->stream_create(*stream);
    if (status) {
        free(*stream);
        *stream = NULL;
    }
    return status;
}

void lull_stream_destroy(struct lull_stream *stream)
{
    if (stream)
        stream->device->backend->stream_destroy(stream);
    free(stream);
}

static void note_start(struct lull_stream *stream)
{
    if (!stream->since_event.started)
        stream->since_event.started = ll_now();
    if (!stream->since_wait.started)
        stream->since_wait.started = stream->since_event.started;
}

static void note(struct lull_stream *stream, uint64_t what, uint64_t size)
{
    uint64_t work = ll_hash(ll_hash(0, what), size);
    note_start(stream);
    stream->since_wait.key = ll_hash(stream->since_wait.key, work);
    stream->since_event.key = ll_hash(stream->since_event.key, work);
}

static int wait_for(lull_done_fn done, void *object, struct ll_submitted what, int64_t timeout)
{
    struct lull_work work = {sizeof work, what.key, what.started, 0, timeout, what.amount};
    return lull_wait(done, object, &work);
}

/* A waiter that spins, however briefly, takes a core from a device that is the host's CPU. */
static bool should_block(const struct lull_device *device, int64_t timeout)
{
    return device->info.is_cpu && !timeout;
}

static int stream_done(void *context)
{
    struct lull_stream *stream = context;
    return stream->device->backend->stream_poll(stream);
}

int lull_stream_wait(struct lull_stream *stream, int64_t timeout_ns)
{
    if (!stream->since_wait.started)
        return 0;
    int status = should_block(stream->device, timeout_ns)
                     ? stream->device->backend->stream_block(stream)
                     : wait_for(stream_done, stream, stream->since_wait, timeout_ns);
    if (status != -ETIMEDOUT)
        stream->since_wait = stream->since_event = (struct ll_submitted){0};
    return status;
}

static int begin_transfer(struct lull_stream *stream, enum transfer kind,
                          const struct lull_buffer *buffer, uint64_t offset, const void *host,
                          uint64_t bytes)
{
    if (buffer->device != stream->device)
        return ll_fail(EINVAL, "the buffer and the stream are on different devices");
    if (offset > buffer->bytes || bytes > buffer->bytes - offset)
        return ll_fail(EINVAL, "%" PRIu64 " bytes at %" PRIu64 " pass the buffer's end at %" PRIu64,
                       bytes, offset, buffer->bytes);
    /* The driver would spin through the stream's earlier work. */
    bool blocks = kind == READ || (kind == WRITE && bytes > STAGED_BYTES);
    int status = blocks && !ll_device_is_pinned(stream->device, host, bytes)
                     ? lull_stream_wait(stream, 0)
                     : 0;
    note_start(stream);
    if (bytes >= TELLING_BYTES)
        note(stream, kind, bytes);
    return status;
}

int lull_buffer_write(struct lull_stream *stream, struct lull_buffer *buffer, uint64_t offset,
                      const void *from, size_t bytes)
{
    int status = begin_transfer(stream, WRITE, buffer, offset, from, bytes);
    return status || !bytes ? status
                            : stream->device->backend->write(stream, buffer, offset, from, bytes);
}

int lull_buffer_read(struct lull_stream *stream, const struct lull_buffer *buffer, uint64_t offset,
                     void *to, size_t bytes)
{
    int status = begin_transfer(stream, READ, buffer, offset, to, bytes);
    return status || !bytes ? status
                            : stream->device->backend->read(stream, buffer, offset, to, bytes);
}

int lull_buffer_fill(struct lull_stream *stream, struct lull_buffer *buffer, uint64_t offset,
                     uint8_t value, uint64_t bytes)
{
    int status = begin_transfer(stream, FILL, buffer, offset, NULL, bytes);
    return status || !bytes ? status
                            : stream->device->backend->fill(stream, buffer, offset, value, bytes);
}

/* CUDA reads as many arguments, of such sizes, as the kernel has, whatever it was given. */
static int check_arguments(const struct lull_kernel *kernel, const struct lull_launch *launch)
{
    if (launch->argument_count > LULL_MAX_ARGUMENTS)
        return ll_fail(EINVAL, "a kernel may have %d arguments at most", LULL_MAX_ARGUMENTS);
    if (kernel->argument_count != UINT32_MAX && launch->argument_count != kernel->argument_count)
        return ll_fail(EINVAL, "%s takes %u arguments, not %zu", kernel->name,
                       kernel->argument_count, launch->argument_count);
    for (size_t i = 0; i < launch->argument_count; i++) {
        const struct lull_argument *argument = &launch->arguments[i];
        size_t bytes = argument->buffer ? sizeof(void *) : argument->bytes;
        if (argument->buffer ? argument->buffer->device != kernel->device
                             : !argument->value && kernel->device->info.api != LULL_DEVICE_OPENCL)
            return ll_fail(EINVAL, "argument %zu of %s is neither a value nor a buffer on %s",
                           i + 1, kernel->name, kernel->device->info.id);
        if (kernel->argument_bytes[i] && bytes != kernel->argument_bytes[i])
            return ll_fail(EINVAL, "argument %zu of %s has %u bytes, not %zu", i + 1, kernel->name,
                           kernel->argument_bytes[i], bytes);
    }
    return 0;
}

static int fill_groups(const struct lull_kernel *kernel, struct lull_launch *launch)
{
    if (!launch->items[0] || !launch->group[0])
        return ll_fail(EINVAL, "a launch of %s needs items and a group size", kernel->name);
    double group = 1;
    for (int axis = 0; axis < 3; axis++) {
        launch->group[axis] += !launch->group[axis];
        uint64_t items = launch->items[axis] + !launch->items[axis];
        uint64_t groups = (items - 1) / launch->group[axis] + 1;
        if (groups > INT32_MAX)
            return ll_fail(EINVAL, "%" PRIu64 " groups are too many for one launch", groups);
        launch->items[axis] = groups * launch->group[axis];
        group *= launch->group[axis];
    }
    if (group > kernel->info.max_group)
        return ll_fail(EINVAL, "%s runs in groups of at most %u on %s, not %.0f", kernel->name,
                       kernel->info.max_group, kernel->device->info.id, group);
    return 0;
}

/* Amounts share a history only within a factor of two: a launch too small to fill the device takes
 * longer than its share. */
static void note_launch(struct lull_stream *stream, const struct lull_kernel *kernel,
                        const struct lull_launch *launch)
{
    note(stream, kernel->info.identity, launch->work);
    for (int axis = 0; axis < 3; axis++)
        note(stream, launch->group[axis],
             launch->amount ? (uint64_t)__builtin_clzll(launch->amount) : launch->items[axis]);
    stream->since_wait.amount += launch->amount;
    stream->since_event.amount += launch->amount;
}

int lull_launch(struct lull_stream *stream, struct lull_kernel *kernel,
                const struct lull_launch *given)
{
    if (kernel->device != stream->device)
        return ll_fail(EINVAL, "%s and the stream are on different devices", kernel->name);
    struct lull_launch launch;
    int status;
    if ((status = ll_sized_read(&launch, sizeof launch, given, "lull_launch")) ||
        (status = check_arguments(kernel, &launch)) || (status = fill_groups(kernel, &launch)))
        return status;
    note_launch(stream, kernel, &launch);
    status = stream->device->backend->launch(stream, kernel, &launch);
    return status ? ll_fail(-status, "cannot launch %s: %s", kernel->name, lull_error()) : 0;
}

int lull_event_create(struct lull_device *device, struct lull_event **event)
{
    *event = calloc(1, sizeof **event);
    if (!*event)
        return ll_fail(ENOMEM, "no memory for an event");
    (*event)->device = device;
    return 0;
}

void lull_event_destroy(struct lull_event *event)
{
    if (event && event->handle)
        event->device->backend->event_destroy(event);
    free(event);
}

int lull_event_record(struct lull_event *event, struct lull_stream *stream)
{
    if (event->device != stream->device)
        return ll_fail(EINVAL, "the event and the stream are on different devices");
    note_start(stream);
    event->submitted = stream->since_event;
    stream->since_event = (struct ll_submitted){0};
    int status = event->device->backend->event_record(event, stream);
    event->recorded = !status;
    return status;
}

static int event_done(void *context)
{
    struct lull_event *event = context;
    return event->device->backend->event_poll(event);
}

int lull_event_wait(struct lull_event *event, int64_t timeout_ns)
{
    if (!event->recorded)
        return ll_fail(EINVAL, "the event has not been recorded");
    return should_block(event->device, timeout_ns)
               ? event->device->backend->event_block(event)
               : wait_for(event_done, event, event->submitted, timeout_ns);
}

int lull_event_elapsed(struct lull_event *start, struct lull_event *end, int64_t *ns)
{
    if (start->device != end->device)
        return ll_fail(EINVAL, "the events are on different devices");
    int status;
    if ((status = lull_event_wait(end, 0)) || (status = lull_event_wait(start, 0)))
        return status;
    return end->device->backend->event_elapsed(start, end, ns);
}
