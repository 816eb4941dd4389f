/* A shorter way for most launches that are recorded. */
#include "hook/runtimes/cuda/quick.h"

/* Reading the clock around a launch costs as much as all the rest of recording it. So after a long
 * run of brief launches, one in eight is timed and stands for the others. A slow one ends the run.
 */
enum { LONG_RUN = 4096, UNTIMED_CHOICES = 15 };
#define SLOW_LAUNCH (250 * LL_US)

static void add_time(struct cuda_thread *thread, struct profile_call *entry, int64_t start)
{
    int64_t length = ll_max(0, recorder_now(thread->base.recorder) - start);
    bool slow = length >= SLOW_LAUNCH;
    recorder_add_time(entry, length, slow ? 1 : entry->count - entry->timed);
    thread->timing.run = slow ? 0 : thread->timing.run + 1;
    thread->timing.untimed =
        thread->timing.run > LONG_RUN ? ll_hash(0, (uint64_t)start) % UNTIMED_CHOICES : 0;
}

/* A kernel's first launch may load it, and the kernels past the table's size all look alike. */
static bool may_go_untimed(const struct cuda_thread *thread, const struct profile_call *kernel)
{
    return thread->timing.untimed && !cuda_kernel_is_new(kernel) &&
           kernel != thread->base.recorder->kernels[RECORD_KERNELS].entry;
}

static bool has_chores(const struct cuda_thread *thread, const struct profile_call *kernel,
                       int64_t now)
{
    return recorder_has_chores(thread->base.recorder, now) ||
           cuda_sample_due(&thread->sample, kernel, now);
}

word cuda_dispatch_launch(struct hook_call *call, const word *args, const struct hook_site *site)
{
    struct cuda_thread *thread = cuda_this_thread;
    struct cuda_launch launch;
    if (!thread || !thread->base.recorder || !hook_this_device || hook_this_device->call ||
        thread->loop.run.misses || !call->real || !cuda_read_launch(call->role, args, &launch))
        return cuda_dispatch(call, args, site);
    struct recorder *recorder = thread->base.recorder;
    struct profile_call *entry = recorder->calls[call->id];
    struct profile_call *kernel = recorder_find_kernel(recorder, launch.kernel);
    if (!entry || !kernel || cuda_is_capturing(call, launch.stream))
        return cuda_dispatch(call, args, site);
    bool timed = !may_go_untimed(thread, kernel);
    int64_t start = timed ? recorder_now(recorder) : 0;
    if ((timed && has_chores(thread, kernel, start)) || !recorder_enter(recorder, site))
        return cuda_dispatch(call, args, site);
    word result = cuda_submit(call, args, &launch);
    entry->count++;
    kernel->count += !(int)result;
    if (timed)
        add_time(thread, entry, start);
    else
        thread->timing.untimed--;
    recorder->top = NULL;
    return result;
}
