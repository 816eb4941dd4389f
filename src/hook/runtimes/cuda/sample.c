/* Timing a sample of a thread's kernels, each between two events. */
#include "hook/runtimes/cuda/cuda.h"

#include "base/hash.h"

/* A sample's calls take tens of microseconds, and slow the host by about twice that. Pausing this
 * many times as long holds the loss to 0.1%, or to 10% during a new kernel's first launches. */
enum { PAUSE_FACTOR = 2000, NEW_KERNEL_PAUSE_FACTOR = 20, LAUNCHES_WHILE_NEW = 64 };
#define COLLECTION_PERIOD (1 * LL_MS)

/* The default stream spelt out, as Lull's own calls are not the per-thread twins. */
static word stream_of(const struct hook_call *call, word given)
{
    if (given)
        return given;
    return cuda_entry_of(call)->per_thread ? DRIVER_STREAM_PER_THREAD : DRIVER_STREAM_LEGACY;
}

static bool asked_if_capturing(const struct hook_call *call, word stream)
{
    int status = 0;
    return HOOK_CALL(cuda_driver(call)->stream_is_capturing, stream, (word)&status) || status;
}

bool cuda_is_capturing(const struct hook_call *call, word stream)
{
    stream = stream_of(call, stream);
    return stream != DRIVER_STREAM_LEGACY && asked_if_capturing(call, stream);
}

/* A record would join a capture of this stream, and in the legacy stream it would spoil others. */
static bool record_event(const struct hook_call *call, word event, word stream)
{
    stream = stream_of(call, stream);
    return !asked_if_capturing(call, stream) &&
           !HOOK_CALL(cuda_driver(call)->event_record, event, stream);
}

bool cuda_kernel_is_new(const struct profile_call *kernel)
{
    return kernel->count < LAUNCHES_WHILE_NEW && !kernel->timed;
}

bool cuda_sample_due(const struct cuda_sample *sample, const struct profile_call *kernel,
                     int64_t now)
{
    if (sample->events[0])
        return now - sample->asked > COLLECTION_PERIOD;
    int factor = cuda_kernel_is_new(kernel) ? NEW_KERNEL_PAUSE_FACTOR : PAUSE_FACTOR;
    return now - sample->taken >= ll_min(sample->cost, LL_MS) * factor;
}

static void drop(const struct cuda_driver *driver, struct cuda_sample *sample)
{
    /* Events die with their context, and must not be touched after that. */
    for (int i = 0; i < 2; i++)
        if (sample->events[i] && sample->era == cuda_context_era)
            HOOK_CALL(driver->event_destroy, sample->events[i]);
    sample->events[0] = sample->events[1] = 0;
}

bool cuda_sample_start(const struct hook_call *call, struct cuda_sample *sample,
                       struct profile_call *kernel, word stream, int64_t now)
{
    const struct cuda_driver *driver = cuda_driver(call);
    if (sample->events[0] || !cuda_sample_due(sample, kernel, now))
        return false;
    /* The first launch after a pause tends to be the same one of a loop, so some are let pass. */
    if (!cuda_kernel_is_new(kernel) && ll_hash(0, (uint64_t)now) % 8)
        return false;
    *sample =
        (struct cuda_sample){.kernel = kernel, .taken = now, .asked = now, .era = cuda_context_era};
    if (!HOOK_CALL(driver->event_create, (word)&sample->events[0], 0) &&
        !HOOK_CALL(driver->event_create, (word)&sample->events[1], 0) &&
        record_event(call, sample->events[0], stream))
        return true;
    drop(driver, sample);
    return false;
}

void cuda_sample_stop(struct cuda_thread *thread, word stream, const struct record *launch)
{
    struct cuda_sample *sample = &thread->sample;
    if ((int)launch->result || !record_event(launch->call, sample->events[1], stream))
        drop(cuda_driver(launch->call), sample);
    sample->cost =
        launch->start - sample->taken + recorder_now(thread->base.recorder) - launch->end;
}

void cuda_sample_collect(const struct cuda_driver *driver, struct cuda_thread *thread, int64_t now)
{
    struct cuda_sample *sample = &thread->sample;
    if (!sample->events[0] || !cuda_sample_due(sample, sample->kernel, now))
        return;
    float ms = 0;
    int status = DRIVER_NOT_INITIALIZED, mode = DRIVER_CAPTURE_RELAXED;
    /* In any other mode, asking about an event spoils a global capture on any thread. */
    if (sample->era == cuda_context_era && !HOOK_CALL(driver->exchange_capture_mode, (word)&mode)) {
        status = HOOK_CALL(driver->event_elapsed, (word)&ms, sample->events[0], sample->events[1]);
        HOOK_CALL(driver->exchange_capture_mode, (word)&mode);
    }
    if (!status)
        recorder_add_time(sample->kernel, (int64_t)((double)ms * LL_MS), 1);
    if (status != DRIVER_NOT_READY)
        drop(driver, sample);
    sample->asked = recorder_now(thread->base.recorder);
    sample->cost += sample->asked - now;
}
