/* What each hooked CUDA call does. */
#include "hook/cuda/cuda.h"

#include "hook/params.h"

#include <errno.h>

_Atomic int cuda_captures;
_Atomic uint64_t cuda_era = 1, cuda_context_era;

static void describe_query_loop(struct ll_waiter *waiter)
{
    hook_work_describe(&hook_this_thread->cuda_work, LL_API_CUDA, waiter);
}

static word query(struct hook_thread *thread, struct hook_call *call, const word *args,
                  const struct hook_site *site)
{
    /* The CUDA runtime's frames lie between the program and the driver. */
    static const struct hook_loop_style style = {.window = 4,
                                                 .stack_words = 96,
                                                 .native_gap = 250,
                                                 .python_gap = 1500,
                                                 .describe = describe_query_loop};
    hook_loop_before_poll(&thread->cuda_loop);
    word result = hook_pass(call, args);
    if ((int)result == DRIVER_NOT_READY)
        hook_loop_missed(&thread->cuda_loop, &style, site);
    else
        hook_loop_break(&thread->cuda_loop);
    return result;
}

static word begin_capture(struct hook_call *call, const word *args)
{
    cuda_captures++;
    word result = hook_pass(call, args);
    if ((int)result)
        cuda_captures--;
    return result;
}

static bool is_capturing(const struct hook_call *call, word stream)
{
    const struct cuda_driver *driver = cuda_driver(call);
    int status = 0;
    return driver && !HOOK_CALL(driver->stream_is_capturing, stream, (word)&status) && status;
}

/* A failed cuStreamEndCapture may or may not have ended a capture, so the driver is asked. */
static word end_capture(struct hook_call *call, const word *args)
{
    word stream = cuda_stream_of(call, args[0]);
    bool before = cuda_captures && is_capturing(call, stream);
    word result = hook_pass(call, args);
    int saved = errno;
    if (before && !is_capturing(call, stream))
        cuda_captures--;
    errno = saved;
    return result;
}

word cuda_dispatch(struct hook_call *call, const word *args, const struct hook_site *site)
{
    if (!hook_real(call, site->caller))
        return DRIVER_NOT_INITIALIZED;
    switch (call->role) {
    case CUDA_LOOK_UP:
        return cuda_look_up(call, args);
    case CUDA_BEGIN_CAPTURE:
        return begin_capture(call, args);
    case CUDA_END_CAPTURE:
        return end_capture(call, args);
    case CUDA_DESTROY:
        cuda_era++;
        cuda_context_era += call->params[0] != HOOK_QUEUE;
        return hook_pass(call, args);
    default:
        break;
    }

    struct hook_thread *thread = hook_thread();
    if (!thread)
        return hook_pass(call, args);
    ll_self_uses(LL_API_CUDA);
    if (thread->recorder && recorder_enter(thread->recorder, site))
        return cuda_recorded(thread, call, args, site);
    return cuda_act(thread, call, args, site);
}

word cuda_act(struct hook_thread *thread, struct hook_call *call, const word *args,
              const struct hook_site *site)
{
    if (call->role == CUDA_QUERY)
        return query(thread, call, args, site);
    hook_loop_break(&thread->cuda_loop);
    if (CUDA_LAUNCHES(call->role))
        return cuda_launch(thread, call, args);
    word result;
    if (hook_brief_wait(&thread->cuda_work, LL_API_CUDA, call, args, &result))
        return result;
    switch (call->role) {
    case CUDA_SYNC_STREAM:
        return cuda_wait(thread, call->role, cuda_stream_of(call, args[0]), HOOK_SYNCHRONISES, call,
                         args);
    case CUDA_SYNC_EVENT:
    case CUDA_SYNC_CONTEXT:
        return cuda_wait(thread, call->role, call->arity ? args[0] : 0, HOOK_SYNCHRONISES, call,
                         args);
    default:
        return cuda_copy(thread, call, args);
    }
}
