/* Launches. A host-bound program makes one every few microseconds, and evicts Lull's code in
 * between, so the usual one takes a short path of its own. */
#include "hook/cuda/cuda.h"

#include "core/hash.h"

static uint64_t shape_of(const unsigned grid[3], const unsigned block[3])
{
    uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
    return ll_hash((uint64_t)grid[0] * grid[1] * grid[2], threads << 40);
}

HOOK_INLINE bool read_launch(const struct hook_call *call, const word *args,
                             struct cuda_launch *launch)
{
    const struct driver_launch_config *config = (const void *)args[0];
    if (call->role == CUDA_LAUNCH)
        *launch = (struct cuda_launch){args[0], args[8],
                                       shape_of((unsigned[]){args[1], args[2], args[3]},
                                                (unsigned[]){args[4], args[5], args[6]})};
    else if (call->role == CUDA_LAUNCH_EX && config)
        *launch =
            (struct cuda_launch){args[1], config->stream, shape_of(config->grid, config->block)};
    else if (call->role == CUDA_LAUNCH_GRAPH)
        *launch = (struct cuda_launch){args[0], args[1], 0};
    else
        return false;
    return true;
}

bool cuda_read_launch(const struct hook_call *call, const word *args, struct cuda_launch *launch)
{
    return read_launch(call, args, launch);
}

HOOK_INLINE word submit(struct hook_thread *thread, struct hook_call *call, const word *args,
                        const struct cuda_launch *launch)
{
    return hook_device_launch(&thread->device, LL_API_CUDA, launch->kernel, launch->shape, call,
                              args);
}

word cuda_launch(struct hook_thread *thread, struct hook_call *call, const word *args)
{
    struct cuda_launch launch;
    return read_launch(call, args, &launch) ? submit(thread, call, args, &launch)
                                            : hook_pass(call, args);
}

/* Reading the clock around a launch costs as much as all the rest of recording it. So after a long
 * run of brief launches, one in eight is timed and stands for the others. A slow one ends the run.
 */
enum { LONG_RUN = 4096, UNTIMED_CHOICES = 15 };
#define SLOW_LAUNCH (250 * LL_US)

static void add_time(struct hook_thread *thread, struct profile_call *entry, int64_t start)
{
    int64_t length = ll_max(0, recorder_now(thread->recorder) - start);
    bool slow = length >= SLOW_LAUNCH;
    recorder_add_time(entry, length, slow ? 1 : entry->count - entry->timed);
    thread->cuda_timing.run = slow ? 0 : thread->cuda_timing.run + 1;
    thread->cuda_timing.untimed =
        thread->cuda_timing.run > LONG_RUN ? ll_hash(0, (uint64_t)start) % UNTIMED_CHOICES : 0;
}

/* A kernel's first launch may load it, and the kernels past the table's size all look alike. */
static bool may_go_untimed(const struct hook_thread *thread, const struct profile_call *kernel)
{
    return thread->cuda_timing.untimed && !cuda_kernel_is_new(kernel) &&
           kernel != thread->recorder->kernels[RECORD_KERNELS].entry;
}

static bool has_chores(const struct hook_thread *thread, const struct profile_call *kernel,
                       int64_t now)
{
    return recorder_has_chores(thread->recorder, now) ||
           cuda_sample_due(&thread->cuda_sample, kernel, now);
}

word cuda_dispatch_launch(struct hook_call *call, const word *args, const struct hook_site *site)
{
    struct hook_thread *thread = hook_this_thread;
    struct cuda_launch launch;
    if (!thread || thread->device.call || !thread->device.backlog.launches ||
        thread->device.api != LL_API_CUDA || thread->cuda_loop.misses || !call->real ||
        !read_launch(call, args, &launch))
        return cuda_dispatch(call, args, site);
    struct recorder *recorder = thread->recorder;
    if (!recorder)
        return submit(thread, call, args, &launch);

    struct profile_call *entry = recorder->calls[cuda_record_id(call)];
    struct profile_call *kernel = recorder_find_kernel(recorder, launch.kernel);
    if (!entry || !kernel || cuda_is_capturing(call, launch.stream))
        return cuda_dispatch(call, args, site);
    bool timed = !may_go_untimed(thread, kernel);
    int64_t start = timed ? recorder_now(recorder) : 0;
    if ((timed && has_chores(thread, kernel, start)) || !recorder_enter(recorder, site))
        return cuda_dispatch(call, args, site);
    word result = submit(thread, call, args, &launch);
    entry->count++;
    kernel->count += !(int)result;
    if (timed)
        add_time(thread, entry, start);
    else
        thread->cuda_timing.untimed--;
    recorder->top = NULL;
    return result;
}
