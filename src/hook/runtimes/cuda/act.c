/* Making a launch, wait, query, free or copy. */
#include "hook/runtimes/cuda/quick.h"

static word query(struct cuda_thread *thread, struct hook_call *call, const word *args,
                  const struct hook_site *site)
{
    struct hook_device *device = hook_this_device;
    word result = hook_device_call(device, HOOK_POLLS, 0, call->real, call->arity, args);
    bool was_idle = thread->loop.run.idle;
    if ((int)result == DRIVER_NOT_READY && hook_shown_turn(&thread->shown, false))
        hook_show_done(hook_show(&thread->shown, call, hook_place_at(site->stack, true),
                                 was_idle ? 0 : BOARD_POLLING));
    if ((int)result != DRIVER_NOT_READY) {
        hook_shown_end(&thread->shown);
        ll_waiter_finish(&thread->poller);
        hook_loop_break(&thread->loop);
    } else if (hook_loop_missed(&thread->loop, call, args, -1, result, site)) {
        if (!was_idle)
            hook_work_describe(&device->work, &thread->poller);
        ll_waiter_pause(&thread->poller);
    } else {
        ll_waiter_drop(&thread->poller);
    }
    return result;
}

word cuda_act(struct cuda_thread *thread, struct hook_call *call, const word *args,
              const struct hook_site *site)
{
    if (call->role == CUDA_QUERY)
        return query(thread, call, args, site);
    ll_waiter_drop(&thread->poller);
    hook_loop_break(&thread->loop);
    hook_shown_end(&thread->shown);
    hook_this_device->row = call;
    hook_this_device->stack = site->stack;
    struct cuda_launch launch;
    if (CUDA_LAUNCHES(call->role))
        return cuda_read_launch(call->role, args, &launch) ? cuda_submit(call, args, &launch)
                                                           : hook_pass(call, args);
    return cuda_wait_or_copy(hook_this_device, call->role, call->real, call->arity, args);
}
