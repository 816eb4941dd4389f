/* The least that a runtime's folder holds: Lull's hook for the toy library. */
#include "engine/waiter.h"
#include "hook/record/thread.h"

struct toy_thread {
    struct hook_thread base;
    bool in_call;
    struct ll_waiter waiter;
};
HOOK_THREAD(toy)
LL_THREAD_LOCAL struct toy_thread *toy_this_thread;

static word dispatch(struct hook_call *call, const word *args, const struct hook_site *site)
{
    if (!hook_real(call, site->caller))
        return 0;
    struct toy_thread *thread = toy_thread();
    if (!thread)
        return hook_invoke(call->real, 2, args);
    struct recorder *recorder = thread->base.recorder;
    bool recorded = recorder && recorder_enter(recorder, site);
    struct record record = {.call = call,
                            .class = PROFILE_BLOCKING,
                            .args = args,
                            .start = recorded ? recorder_now(recorder) : 0,
                            .dest = -1,
                            .source = -1};
    thread->waiter = (struct ll_waiter){0};
    thread->in_call = true;
    record.result = hook_invoke(call->real, 2, args);
    thread->in_call = false;
    ll_waiter_finish(&thread->waiter);
    if (recorded) {
        record.end = recorder_now(recorder);
        recorder_leave(recorder, &record);
    }
    return record.result;
}

static enum hook_yield on_yield(const void *caller, const void *stack)
{
    (void)caller, (void)stack;
    if (!toy_this_thread || !toy_this_thread->in_call)
        return HOOK_NOT_MINE;
    ll_waiter_pause(&toy_this_thread->waiter);
    return HOOK_PAUSED;
}

static struct hook_call calls[] = {HOOK_ROW(2, 0, false)};
HOOK_WRAPPER(toy_wait, 2, dispatch, &calls[0])

HOOK_FILLER void fill(void)
{
    HOOK_FILL(calls[0], toy_wait, "imilliseconds swhy")
}

const struct hook_runtime toy_runtime = {
    .name = "Toy",
    .calls = calls,
    .count = LL_COUNT(calls),
    .prefixes = {"toy_"},
    .fill = fill,
    .thread_size = sizeof(struct toy_thread),
    .on_yield = on_yield,
};
