/* Which way a CUDA call takes when it cannot take the short one. */
#include "hook/runtimes/cuda/quick.h"

word cuda_dispatch(struct hook_call *call, const word *args, const struct hook_site *site)
{
    if (!hook_real(call, site->caller))
        return DRIVER_NOT_INITIALIZED;
    if (call->role == CUDA_LOOK_UP)
        return cuda_look_up(call, args);
    if (call->role > CUDA_LOOK_UP)
        return cuda_context_call(call, args);

    struct cuda_thread *thread = cuda_thread();
    /* Another tool may make calls of its own within the program's. */
    if (!thread || !hook_device() || hook_this_device->call)
        return hook_pass(call, args);
    cuda_follow_mode(call);
    if (thread->base.recorder && recorder_enter(thread->base.recorder, site))
        return cuda_recorded(thread, call, args, site);
    word result = cuda_act(thread, call, args, site);
    hook_this_device->quick =
        !thread->base.recorder && !thread->loop.run.misses && hook_mode_has_turns();
    return result;
}
