/* What each hooked CUDA call does. */
#include "hook/runtimes/cuda/quick.h"

static word query(struct hook_thread *thread, struct hook_call *call, const word *args,
                  const struct hook_site *site)
{
    struct hook_device *device = &thread->device;
    word result =
        hook_device_call(device, LL_API_CUDA, HOOK_POLLS, 0, call->real, call->arity, args);
    bool was_idle = thread->cuda_loop.idle;
    if ((int)result != DRIVER_NOT_READY) {
        ll_waiter_finish(&thread->cuda_poller);
        hook_loop_break(&thread->cuda_loop);
    } else if (hook_loop_missed(&thread->cuda_loop, call, args, -1, result, site)) {
        if (!was_idle)
            hook_work_describe(&device->work, LL_API_CUDA, &thread->cuda_poller);
        ll_waiter_pause(&thread->cuda_poller);
    } else {
        ll_waiter_drop(&thread->cuda_poller);
    }
    return result;
}

word cuda_dispatch(struct hook_call *call, const word *args, const struct hook_site *site)
{
    if (!hook_real(call, site->caller))
        return DRIVER_NOT_INITIALIZED;
    if (call->role == CUDA_LOOK_UP)
        return cuda_look_up(call, args);
    if (call->role > CUDA_LOOK_UP)
        return cuda_context_call(call, args);

    struct hook_thread *thread = hook_thread();
    /* Another tool may make calls of its own within the program's. */
    if (!thread || thread->device.call)
        return hook_pass(call, args);
    ll_self_uses(LL_API_CUDA);
    cuda_follow_mode(call);
    if (thread->recorder && recorder_enter(thread->recorder, site))
        return cuda_recorded(thread, call, args, site);
    word result = cuda_act(thread, call, args, site);
    thread->device.quick = !thread->recorder && !thread->cuda_loop.misses && hook_mode_has_turns();
    return result;
}

word cuda_act(struct hook_thread *thread, struct hook_call *call, const word *args,
              const struct hook_site *site)
{
    if (call->role == CUDA_QUERY)
        return query(thread, call, args, site);
    ll_waiter_drop(&thread->cuda_poller);
    hook_loop_break(&thread->cuda_loop);
    if (CUDA_LAUNCHES(call->role))
        return cuda_launch(thread, call, args);
    return cuda_wait_or_copy(&thread->device, call->role, call->real, call->arity, args);
}
