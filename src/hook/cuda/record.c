/* Recording CUDA calls, and timing a sample of the kernels between two events. */
#include "hook/cuda/cuda.h"

#include "core/hash.h"
#include "profile/usage.h"

#include <errno.h>

/* A sample costs tens of microseconds of host time. Pausing this many times as long holds that to
 * 0.1%, or to 5% during a new kernel's first launches. */
enum { PAUSE_FACTOR = 1000, NEW_KERNEL_PAUSE_FACTOR = 20, LAUNCHES_WHILE_NEW = 64 };
#define COLLECTION_PERIOD (1 * LL_MS)

static struct {
    void *function_name, *kernel_name, *elapsed;
} extra;

static void note_driver(const struct cuda_driver *driver)
{
    static _Atomic bool noted;
    if (noted || atomic_exchange(&noted, true))
        return;
    extra.function_name = hook_find_beside(driver->event_create, "cuFuncGetName");
    extra.kernel_name = hook_find_beside(driver->event_create, "cuKernelGetName");
    extra.elapsed = hook_find_beside(driver->event_create, "cuEventElapsedTime");
    ll_usage_note_libraries();
}

/* The runtime passes either a CUfunction or a CUkernel. */
static struct profile_call *kernel_entry(struct recorder *recorder, word kernel, bool graph)
{
    struct profile_call *entry = recorder_find_kernel(recorder, kernel);
    const char *name = graph ? "(graph)" : NULL;
    if (entry)
        return entry;
    if (!name && extra.function_name && HOOK_CALL(extra.function_name, (word)&name, kernel) &&
        extra.kernel_name)
        HOOK_CALL(extra.kernel_name, (word)&name, kernel);
    return recorder_add_kernel(recorder, kernel, name);
}

static void drop_sample(const struct cuda_driver *driver, struct cuda_sample *sample)
{
    /* Events die with their context, and must not be touched after that. */
    for (int i = 0; i < 2; i++)
        if (sample->events[i] && sample->era == cuda_context_era)
            HOOK_CALL(driver->event_destroy, sample->events[i]);
    sample->events[0] = sample->events[1] = 0;
}

static void collect_sample(const struct cuda_driver *driver, struct cuda_sample *sample)
{
    float ms = 0;
    int status = sample->era != cuda_context_era
                     ? DRIVER_NOT_INITIALIZED
                     : HOOK_CALL(extra.elapsed, (word)&ms, sample->events[0], sample->events[1]);
    if (!status)
        recorder_add_time(sample->kernel, (int64_t)((double)ms * LL_MS), 1);
    if (status != DRIVER_NOT_READY)
        drop_sample(driver, sample);
}

static bool start_sample(const struct cuda_driver *driver, struct cuda_sample *sample,
                         struct profile_call *kernel, word stream, int64_t now)
{
    bool new = !kernel->timed && kernel->count < LAUNCHES_WHILE_NEW;
    if (sample->events[0] || !extra.elapsed ||
        now - sample->taken <
            ll_min(sample->cost, LL_MS) * (new ? NEW_KERNEL_PAUSE_FACTOR : PAUSE_FACTOR))
        return false;
    /* The first launch after a pause tends to be the same one of a loop, so some are let pass. */
    if (!new &&ll_hash(0, (uint64_t)now) % 8)
        return false;
    *sample =
        (struct cuda_sample){.kernel = kernel, .taken = now, .asked = now, .era = cuda_context_era};
    if (!HOOK_CALL(driver->event_create, (word)&sample->events[0], 0) &&
        !HOOK_CALL(driver->event_create, (word)&sample->events[1], 0) &&
        !HOOK_CALL(driver->event_record, sample->events[0], stream))
        return true;
    drop_sample(driver, sample);
    return false;
}

word cuda_recorded(struct hook_thread *thread, struct hook_call *call, const word *args,
                   const struct hook_site *site)
{
    struct recorder *recorder = thread->recorder;
    struct cuda_sample *sample = &thread->cuda_sample;
    const struct cuda_driver *driver = cuda_driver(call);
    struct cuda_launch launch;
    struct profile_call *kernel = NULL;
    int saved = errno;
    if (driver)
        note_driver(driver);
    bool launches = cuda_read_launch(call, args, &launch);
    if (launches)
        kernel = recorder_find_kernel(recorder, launch.kernel);
    bool sampling = kernel && driver && !cuda_captures &&
                    start_sample(driver, sample, kernel, launch.stream, recorder_now(recorder));
    errno = saved;

    struct record record = {.call = call,
                            .id = RECORD_CUDA + (unsigned)(call - hook_cuda_table.calls),
                            .args = args,
                            .dest = -1,
                            .source = -1,
                            .start = recorder_now(recorder)};
    record.result = cuda_act(thread, call, args, site);
    record.end = recorder_now(recorder);
    saved = errno;
    if (sampling) {
        if ((int)record.result || HOOK_CALL(driver->event_record, sample->events[1], launch.stream))
            drop_sample(driver, sample);
        sample->cost = record.start - sample->taken + recorder_now(recorder) - record.end;
    } else if (driver && sample->events[0] && !cuda_captures &&
               record.end - sample->asked > COLLECTION_PERIOD) {
        collect_sample(driver, sample);
        sample->asked = recorder_now(recorder);
        sample->cost += sample->asked - record.end;
    }
    if (launches && !(int)record.result) {
        kernel = kernel ? kernel
                        : kernel_entry(recorder, launch.kernel, call->role == CUDA_LAUNCH_GRAPH);
        kernel->count += !cuda_captures;
        record.kernel = kernel->name;
    }
    bool copies = call->role >= CUDA_COPY_TO_HOST;
    record.bytes = copies && !(int)record.result ? (int64_t)cuda_copy_bytes(call, args) : 0;
    record.empty = (int)record.result == DRIVER_NOT_READY;
    record.class = call->role == CUDA_QUERY                        ? PROFILE_POLL
                   : launches || call->role == CUDA_COPY_ON_DEVICE ? PROFILE_OTHER
                                                                   : PROFILE_BLOCKING;
    errno = saved;
    recorder_leave(recorder, &record);
    hook_loop_excuse_gap(&thread->cuda_loop);
    return record.result;
}
