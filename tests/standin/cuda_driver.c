/* A stand-in for libcuda.so.1, for tests only. Its "kernels" take as many nanoseconds as their
 * first argument says, its waits spin like the real ones, and it counts what it is asked.
 * STANDIN_VERSION=12000 makes it a driver without cuCtxRecordEvent's function. */
#include "cuda_driver.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct timeline {
    _Atomic int64_t end;
    _Atomic int capturing;
};

enum { MOST_TIMELINES = 4096 };
static struct timeline timelines[MOST_TIMELINES], legacy;
static _Thread_local struct timeline per_thread;
static _Atomic int timeline_count, captures, capture_spoilt, live_events;
static _Atomic int64_t all_end, spun, queries;
static char pinned[4096];

static int64_t now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000LL + t.tv_nsec;
}

static struct timeline *line_of(void *stream, struct timeline *by_default)
{
    uintptr_t value = (uintptr_t)stream;
    return value == 0 ? by_default : value == 1 ? &legacy : value == 2 ? &per_thread : stream;
}

/* As in global capture mode, a wait or query from any thread ruins a capture. */
static int check(const struct timeline *line)
{
    if (line == BAD_STREAM)
        return INVALID_HANDLE;
    capture_spoilt |= captures > 0;
    return 0;
}

static int spin_until(int64_t end)
{
    int64_t start = now();
    while (now() < end)
        continue;
    spun += now() - start;
    return 0;
}

static int synchronize(struct timeline *line)
{
    return line == BAD_STREAM ? INVALID_HANDLE : spin_until(line->end);
}

static int query(struct timeline *line)
{
    queries++;
    int error = check(line);
    return error ? error : now() < line->end ? NOT_READY : 0;
}

static int launch(struct timeline *line, void **arguments)
{
    int64_t start = now(), length = *(int64_t *)arguments[0];
    /* A negative length is the time for which the launch itself blocks. */
    while (now() < start - length)
        continue;
    if (!line->capturing && length >= 0) {
        line->end = (line->end > start ? line->end : start) + length;
        all_end = all_end > line->end ? all_end : line->end;
    }
    return 0;
}

static int create(void **handle)
{
    *handle = &timelines[timeline_count++ % MOST_TIMELINES];
    return 0;
}

static int copy_out(struct timeline *line, void *to, size_t bytes, int may_return_early)
{
    if (may_return_early && to == pinned)
        return 0;
    synchronize(line);
    memset(to, 42, bytes);
    return 0;
}

// clang-format off
int cuInit(unsigned flags) { return 0; }
int cuDeviceGet(int *device, int index) { return *device = 0; }
int cuDeviceGetName(char *name, int size, int device) { return snprintf(name, size, "stand-in") < 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { *context = &all_end; return 0; }
int cuCtxSetCurrent(void *context) { return 0; }
int cuCtxGetCurrent(void **context) { *context = &all_end; return 0; }
int cuModuleLoadData(void **module, const void *image) { return create(module); }
int cuModuleGetFunction(void **function, void *module, const char *name) { return create(function); }
int cuMemAllocHost_v2(void **memory, size_t bytes) { *memory = pinned; return 0; }
int cuStreamCreate(void **stream, unsigned flags) { return create(stream); }
int cuStreamDestroy_v2(void *stream) { return 0; }
int cuEventCreate(void **event, unsigned flags) { live_events++; return create(event); }
int cuEventDestroy_v2(void *event) { live_events--; return 0; }
int cuEventQuery(void *event) { return query(event); }
int cuEventSynchronize(void *event) { return synchronize(event); }
int cuCtxSynchronize(void) { return spin_until(all_end); }
int cuCtxSynchronize_v2(void *context) { return spin_until(all_end); }

#define WITH_DEFAULT(sz, ds, line)                                                                  \
    int cuLaunchKernel##sz(void *f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, \
                           unsigned bz, unsigned shared, void *stream, void **arguments, void **x)  \
    { return launch(line_of(stream, line), arguments); }                                            \
    int cuStreamQuery##sz(void *stream) { return query(line_of(stream, line)); }                    \
    int cuStreamSynchronize##sz(void *stream) { return synchronize(line_of(stream, line)); }        \
    int cuMemcpyDtoH_v2##ds(void *to, uintptr_t from, size_t bytes)                                 \
    { return copy_out(line, to, bytes, 0); }                                                        \
    int cuMemcpyDtoHAsync_v2##sz(void *to, uintptr_t from, size_t bytes, void *stream)              \
    { return copy_out(line_of(stream, line), to, bytes, 1); }
WITH_DEFAULT(, , &legacy)
WITH_DEFAULT(_ptsz, _ptds, &per_thread)

int cuMemcpyHtoD_v2(uintptr_t to, const void *from, size_t bytes) { return to == STAGED ? 0 : synchronize(&legacy); }
// clang-format on

int cuEventRecord(void *event, void *stream)
{
    int64_t end = line_of(stream, &legacy)->end, time = now();
    ((struct timeline *)event)->end = end > time ? end : time;
    return check(line_of(stream, &legacy));
}

int cuEventElapsedTime(float *ms, struct timeline *from, struct timeline *to)
{
    *ms = (float)(to->end - from->end) / 1e6F;
    return query(to);
}

int cuFuncGetName(const char **name, void *function)
{
    *name = "churn<\"</script>\">";
    return !function;
}

int cuCtxRecordEvent(void *context, void *event)
{
    if (getenv("STANDIN_VERSION"))
        return NOT_SUPPORTED;
    ((struct timeline *)event)->end = all_end;
    return check(context);
}

int cuPointerGetAttributes(unsigned count, const int *attributes, void **data, void *address)
{
    *(int *)data[0] = address == pinned;
    return count == 1 && attributes[0] == 2 ? 0 : INVALID_HANDLE;
}

int cuStreamBeginCapture_v2(void *stream, int mode)
{
    capture_spoilt = mode < 0;
    captures++;
    line_of(stream, &legacy)->capturing = 1;
    return 0;
}

int cuStreamIsCapturing(void *stream, int *status)
{
    *status = line_of(stream, &legacy)->capturing;
    return 0;
}

int cuStreamEndCapture(void *stream, void **graph)
{
    line_of(stream, &legacy)->capturing = 0;
    captures--;
    return capture_spoilt ? CAPTURE_INVALIDATED : create(graph);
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
    OFFER(cuMemcpyHtoD, cuMemcpyHtoD_v2);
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
    return (struct standin_counts){spun, queries, live_events};
}
