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
    launch->stream = cuda_stream_of(call, launch->stream);
    return true;
}

bool cuda_read_launch(const struct hook_call *call, const word *args, struct cuda_launch *launch)
{
    return read_launch(call, args, launch);
}

HOOK_INLINE word submit(struct hook_thread *thread, struct hook_call *call, const word *args,
                        const struct cuda_launch *launch)
{
    word result = hook_pass(call, args);
    if ((int)result)
        return result;
    hook_work_add(&thread->cuda_work, launch->kernel, launch->shape);
    thread->cuda_last.stream = launch->stream;
    thread->cuda_last.era = cuda_era;
    return result;
}

word cuda_launch(struct hook_thread *thread, struct hook_call *call, const word *args)
{
    struct cuda_launch launch;
    return read_launch(call, args, &launch) ? submit(thread, call, args, &launch)
                                            : hook_pass(call, args);
}

word cuda_dispatch_launch(struct hook_call *call, const word *args, const struct hook_site *site)
{
    struct hook_thread *thread = hook_this_thread;
    struct cuda_launch launch;
    if (!thread || !thread->cuda_last.era || thread->cuda_loop.misses || !call->real ||
        !read_launch(call, args, &launch))
        return cuda_dispatch(call, args, site);
    struct recorder *recorder = thread->recorder;
    if (!recorder)
        return submit(thread, call, args, &launch);

    struct profile_call *entry = recorder->calls[cuda_record_id(call)];
    struct profile_call *kernel = recorder_find_kernel(recorder, launch.kernel);
    int64_t start = recorder_now(recorder);
    if (!entry || !kernel || cuda_captures || recorder->traces || recorder->logs ||
        start >= recorder->next_update || cuda_sample_due(&thread->cuda_sample, kernel, start) ||
        !recorder_enter(recorder, site))
        return cuda_dispatch(call, args, site);
    word result = submit(thread, call, args, &launch);
    recorder_add_time(entry, ll_max(0, recorder_now(recorder) - start), 1);
    entry->count++;
    kernel->count += !(int)result;
    recorder->top = NULL;
    return result;
}
