/* Scenes on the CUDA driver API: the real driver, or the stand-in. */
#include "scenes.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static const char ptx[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry step(.param .u64 length, .param .u64 cell, .param .u32 value,\n"
    "                     .param .u64 gate) {\n"
    "  .reg .u64 end, time, to, flag; .reg .u32 result, open; .reg .pred gated, p;\n"
    "  ld.param.u64 end, [length]; ld.param.u64 to, [cell]; ld.param.u32 result, [value];\n"
    "  ld.param.u64 flag, [gate]; setp.ne.u64 gated, flag, 0; mov.u32 open, 0;\n"
    "  mov.u64 time, %globaltimer; add.u64 end, end, time;\n"
    "again:\n"
    "  @gated ld.volatile.u32 open, [flag]; setp.ne.u32 p, open, 0; @p bra done;\n"
    "  mov.u64 time, %globaltimer; setp.lt.u64 p, time, end; @p bra again;\n"
    "  @gated mov.u32 result, -1;\n"
    "done:\n"
    "  st.u32 [to], result; ret;\n}\n";

enum { STREAM_SYNC, EVENT_SYNC, COPY, COPY_PINNED, COPY_ASYNC, CONTEXT_SYNC, FREE, WAITS };
enum { NON_BLOCKING = 1 };

static void *driver, *context, *kernel, *event, *streams[STREAMS], *captured, *scratch;
static int *cells;
static struct {
    _Atomic int gate;
    int read;
} * pinned;

#define CALL(function, types, ...) ((int(*) types)dlsym(driver, #function))(__VA_ARGS__)

static int launch(void *stream, int *cell, int64_t length, int value, void *gate)
{
    return CALL(cuLaunchKernel,
                (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                 void *, void **, void **),
                kernel, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&length, &cell, &value, &gate},
                NULL);
}

static int store(int stream, int64_t length, int value, bool gated)
{
    return launch(streams[stream], cells + stream, length, value, gated ? &pinned->gate : NULL);
}

static void join(void)
{
    CALL(cuCtxSetCurrent, (void *), context);
}

static int settle(int stream, int *value)
{
    int code = CALL(cuCtxSynchronize, (int), 0);
    if (!scratch)
        code |= CALL(cuMemAlloc_v2, (void **, size_t), &scratch, 1 << 22);
    return code | CALL(cuMemcpyDtoH_v2, (void *, void *, size_t), value, cells + stream, 4);
}

/* The first stream is the legacy one. */
static void open_driver(void)
{
    void *module = NULL;
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver || CALL(cuInit, (unsigned), 0) ||
        CALL(cuDevicePrimaryCtxRetain, (void **, int), &context, 0))
        exit(77);
    join();
    int code = CALL(cuModuleLoadData, (void **, const void *), &module, ptx);
    code |= CALL(cuModuleGetFunction, (void **, void *, const char *), &kernel, module, "step");
    code |= CALL(cuMemAlloc_v2, (void **, size_t), (void **)&cells, STREAMS * sizeof *cells);
    code |= CALL(cuMemAllocHost_v2, (void **, size_t), (void **)&pinned, sizeof *pinned);
    code |= CALL(cuEventCreate, (void **, unsigned), &event, 0);
    code |= CALL(cuStreamCreate, (void **, unsigned), &captured, NON_BLOCKING);
    for (int i = 0, value; i < STREAMS && !code; i++) {
        code |= i ? CALL(cuStreamCreate, (void **, unsigned), &streams[i], NON_BLOCKING) : 0;
        code |= store(i, 0, 0, false) | settle(i, &value);
    }
    if (code) {
        fprintf(stderr, "scenes: the driver refused to set up: %d\n", code);
        exit(1);
    }
}

static void set_gate(bool open)
{
    pinned->gate = open;
}

static int record(int stream)
{
    return CALL(cuEventRecord, (void *, void *), event, streams[stream]);
}

static int begin_capture(int mode)
{
    int code = CALL(cuStreamBeginCapture_v2, (void *, int), captured, mode);
    return code ? code : launch(captured, cells, 0, -2, NULL);
}

static int end_capture(void)
{
    return CALL(cuStreamEndCapture, (void *, void **), captured, &(void *){0});
}

static int wait_for(int how, int stream, int *value)
{
    int code;
    /* A synchronous copy follows the legacy stream alone. */
    if ((how == COPY || how == COPY_PINNED) && stream)
        how = COPY_ASYNC;
    switch (how) {
    case STREAM_SYNC:
        return CALL(cuStreamSynchronize, (void *), streams[stream]);
    case EVENT_SYNC:
        return CALL(cuEventSynchronize, (void *), event);
    case COPY:
        return CALL(cuMemcpyDtoH_v2, (void *, void *, size_t), value, cells, 4);
    case COPY_PINNED:
        code = CALL(cuMemcpyDtoH_v2, (void *, void *, size_t), &pinned->read, cells, 4);
        *value = pinned->read;
        return code;
    case COPY_ASYNC:
        return CALL(cuMemcpyDtoHAsync_v2, (void *, void *, size_t, void *), value, cells + stream,
                    4, streams[stream]);
    case CONTEXT_SYNC:
        return CALL(cuCtxSynchronize, (int), 0);
    default:
        code = CALL(cuMemFree_v2, (void *), scratch);
        scratch = NULL;
        return code;
    }
}

static bool keeps_to_its_work(int how)
{
    return how < CONTEXT_SYNC;
}

const struct api scenes_cuda = {
    "cuda",        open_driver, join,  store,    set_gate,          record,
    begin_capture, end_capture, WAITS, wait_for, keeps_to_its_work, settle};
