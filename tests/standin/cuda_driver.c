/* A stand-in for libcuda.so.1, for tests only: its launches, copies, waits and captures.
 *
 * A kernel takes as many nanoseconds as its first argument says. One named "step" has three more,
 * as a `struct command` does: where to store, what, and a gate. With STANDIN_NO_TURNS set, waits
 * spin whatever the flags say. */
#include "cuda_model.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define US INT64_C(1000)

struct handle {
    struct stream *stream;
    _Atomic int capture; /* its mode + 1 */
    _Atomic bool spoilt;
};

struct event {
    struct mark mark;
    unsigned flags;
};

static struct handle legacy;
static _Thread_local struct handle per_thread;
static _Thread_local int capture_mode;
static struct handle *_Atomic global_capture;
static _Atomic int live_events;
static char pinned[4096], step_kernel;
int cuDevicePrimaryCtxRetain(void **context, int device);

static struct handle *handle_of(void *stream, struct handle *by_default)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    uintptr_t value = (uintptr_t)stream;
    struct handle *handle = value == 0   ? by_default
                            : value == 1 ? &legacy
                            : value == 2 ? &per_thread
                                         : stream;
    pthread_mutex_lock(&lock);
    if (handle != BAD_STREAM && !handle->stream)
        handle->stream = model_new_stream();
    pthread_mutex_unlock(&lock);
    return handle;
}

/* Asking about work ruins a capture of that stream, and a global one on any thread. */
static int check(struct handle *handle)
{
    if (handle == BAD_STREAM)
        return INVALID_HANDLE;
    struct handle *capture = handle && handle->capture        ? handle
                             : capture_mode == CAPTURE_GLOBAL ? global_capture
                                                              : NULL;
    if (capture)
        capture->spoilt = true;
    return capture ? CAPTURE_UNSUPPORTED : 0;
}

static int synchronize(struct handle *handle)
{
    int error = check(handle);
    if (!error)
        model_wait(model_end_of(handle->stream), false);
    return error;
}

static int query(struct handle *handle)
{
    int error = check(handle);
    struct mark end = error ? (struct mark){0} : model_end_of(handle->stream);
    return model_passed(&end) ? error : NOT_READY;
}

static int launch(struct handle *handle, const void *kernel, void **arguments)
{
    struct command command = {.length = *(int64_t *)arguments[0]};
    if (kernel == &step_kernel) {
        command.to = *(void **)arguments[1];
        command.value = *(int *)arguments[2];
        command.gate = *(void **)arguments[3];
    }
    /* A negative length is the time that the launch itself takes. */
    if (command.length < 0)
        model_work(-command.length);
    if (handle->capture || command.length < 0)
        return 0;
    struct mark after = model_submit(handle->stream, command);
    if (getenv("CUDA_LAUNCH_BLOCKING"))
        model_wait(after, false);
    return 0;
}

/* Ordinary memory is filled a piece at a time, each of which the host then has to move. */
static int copy(struct handle *handle, char *to, const char *from, size_t bytes, bool queued)
{
    for (size_t at = 0; at < bytes; at += COPY_PIECE) {
        struct command piece = {.to = to + at, .from = from + at, .bytes = bytes - at};
        if (bytes > COPY_PIECE)
            piece = (struct command){.length = 300 * US};
        struct mark after = model_submit(handle->stream, piece);
        if (!queued || (uintptr_t)(to - pinned) >= sizeof pinned)
            model_wait(after, false);
        model_work(bytes > COPY_PIECE ? 100 * US : 0);
    }
    return 0;
}

static int allocate(void **memory, size_t bytes)
{
    *memory = calloc(1, bytes);
    return !*memory;
}

// clang-format off
int cuInit(unsigned flags) { return 0; }
int cuDeviceGet(int *device, int index) { return *device = 0; }
int cuDeviceGetName(char *name, int size, int device) { return snprintf(name, size, "stand-in") < 0; }
int cuModuleLoadData(void **module, const void *image) { *module = pinned; return 0; }
int cuModuleGetFunction(void **function, void *module, const char *name) { *function = strcmp(name, "step") ? module : &step_kernel; return 0; }
int cuMemAllocHost_v2(void **memory, size_t bytes) { *memory = pinned; return 0; }
int cuMemAlloc_v2(void **memory, size_t bytes) { return allocate(memory, bytes); }
int cuMemFree_v2(void *memory) { model_wait_for_all(); free(memory); return 0; }
int cuStreamCreate(void **stream, unsigned flags) { return allocate(stream, sizeof(struct handle)); }
int cuEventDestroy_v2(void *event) { live_events--; return 0; }
int cuCtxSynchronize(void) { model_wait_for_all(); return 0; }
int cuCtxSynchronize_v2(void *context) { return cuCtxSynchronize(); }

#define WITH_DEFAULT(sz, ds, handle)                                                                \
    int cuLaunchKernel##sz(void *f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, \
                           unsigned bz, unsigned shared, void *stream, void **arguments, void **x)  \
    { return launch(handle_of(stream, handle), f, arguments); }                                     \
    int cuStreamQuery##sz(void *stream) { return query(handle_of(stream, handle)); }                \
    int cuStreamSynchronize##sz(void *stream) { return synchronize(handle_of(stream, handle)); }    \
    int cuMemcpyDtoH_v2##ds(void *to, const void *from, size_t bytes)                               \
    { return copy(handle_of(NULL, handle), to, from, bytes, false); }                               \
    int cuMemcpyDtoHAsync_v2##sz(void *to, const void *from, size_t bytes, void *stream)            \
    { return copy(handle_of(stream, handle), to, from, bytes, true); }
WITH_DEFAULT(, , &legacy)
WITH_DEFAULT(_ptsz, _ptds, &per_thread)
// clang-format on

/* A call that waits, and for which Lull has no wrapper. It takes `count` nanoseconds. */
int cuMemsetD8_v2(void *memory, unsigned char value, size_t count)
{
    model_work(4 * US);
    struct command command = {.length = (int64_t)count};
    model_wait(model_submit(handle_of(NULL, &legacy)->stream, command), false);
    return 0;
}

int cuEventCreate(struct event **event, unsigned flags)
{
    if (allocate((void **)event, sizeof **event))
        return 1;
    (*event)->flags = flags;
    live_events++;
    return 0;
}

int cuEventRecord(struct event *event, void *stream)
{
    struct handle *handle = handle_of(stream, &legacy);
    /* It would become part of the graph. */
    if (handle->capture)
        handle->spoilt = true;
    model_record(&event->mark, handle->stream);
    return 0;
}

int cuEventQuery(const struct event *event)
{
    int error = check(NULL);
    return error || model_passed(&event->mark) ? error : NOT_READY;
}

int cuEventSynchronize(const struct event *event)
{
    int error = check(NULL);
    if (!error)
        model_wait(event->mark, event->flags & EVENT_BLOCKING);
    return error;
}

int cuEventElapsedTime(float *ms, const struct event *from, const struct event *to)
{
    int status = cuEventQuery(to);
    *ms = (float)(to->mark.time - from->mark.time) / 1e6F;
    return status;
}

int cuFuncGetName(const char **name, void *function)
{
    *name = "churn<\"</script>\">";
    return !function;
}

int cuThreadExchangeStreamCaptureMode(int *mode)
{
    int old = capture_mode;
    capture_mode = *mode;
    *mode = old;
    return 0;
}

int cuStreamBeginCapture_v2(struct handle *handle, int mode)
{
    handle->spoilt = false;
    handle->capture = mode + 1;
    if (mode == CAPTURE_GLOBAL)
        global_capture = handle;
    return 0;
}

int cuStreamIsCapturing(void *stream, int *status)
{
    *status = handle_of(stream, &legacy)->capture > 0;
    return 0;
}

int cuStreamEndCapture(struct handle *handle, void **graph)
{
    if (global_capture == handle)
        global_capture = NULL;
    handle->capture = 0;
    *graph = handle;
    return handle->spoilt ? CAPTURE_INVALIDATED : 0;
}

int cuGetProcAddress_v2(const char *name, void **found, int version, uint64_t flags, int *status);

int cuGetProcAddress(const char *name, void **found, int version, uint64_t flags)
{
    int own = flags == PER_THREAD;
#define OFFER(family, function) \
    if (!strcmp(name, #family)) \
    return !(*found = (void *)(function))
    OFFER(cuGetProcAddress,
          version < 12000 ? (void *)cuGetProcAddress : (void *)cuGetProcAddress_v2);
    OFFER(cuLaunchKernel, own ? cuLaunchKernel_ptsz : cuLaunchKernel);
    OFFER(cuStreamQuery, own ? cuStreamQuery_ptsz : cuStreamQuery);
    OFFER(cuStreamSynchronize, own ? cuStreamSynchronize_ptsz : cuStreamSynchronize);
    OFFER(cuMemcpyDtoH, own ? cuMemcpyDtoH_v2_ptds : cuMemcpyDtoH_v2);
    OFFER(cuMemcpyDtoHAsync, own ? cuMemcpyDtoHAsync_v2_ptsz : cuMemcpyDtoHAsync_v2);
    OFFER(cuCtxSynchronize,
          version < 13000 ? (void *)cuCtxSynchronize : (void *)cuCtxSynchronize_v2);
    OFFER(cuEventSynchronize, cuEventSynchronize);
    OFFER(cuMemFree, cuMemFree_v2);
    OFFER(cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRetain);
    OFFER(cuStreamBeginCapture, cuStreamBeginCapture_v2);
    OFFER(cuStreamEndCapture, cuStreamEndCapture);
    return NOT_FOUND;
}

int cuGetProcAddress_v2(const char *name, void **found, int version, uint64_t flags, int *status)
{
    int result = cuGetProcAddress(name, found, version, flags);
    if (status)
        *status = result != 0;
    return result;
}

struct standin_counts standin_counts(void)
{
    struct standin_counts counts = model_counts();
    counts.live_events = live_events;
    return counts;
}
