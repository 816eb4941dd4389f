/* Waiting for a GPU, whichever API it is behind. */
#include "hook/device_wait.h"

#include "core/clock.h"
#include "core/hash.h"

#include <errno.h>

enum {
    /* Waits past this many on one submission share a key, or each would be a stranger. */
    DISTINCT_WAITS = 8,
    CALLS_TO_PROVE_BLOCKING = 2,
};

void hook_work_add(struct hook_work *work, uint64_t identity, uint64_t size)
{
    if (work->waits || !work->started)
        *work = (struct hook_work){.started = ll_now()};
    work->kernels = ll_hash(work->kernels, identity);
    work->sizes = ll_hash(ll_hash(work->sizes, identity), size);
}

void hook_work_describe(struct hook_work *work, enum ll_api api, struct ll_waiter *waiter)
{
    *waiter = (struct ll_waiter){
        .api = api,
        .wait = {.key = ll_hash(work->sizes, work->waits) | 1,
                 .family = ll_hash(work->kernels, work->waits) << 1 | 2,
                 .started = work->waits < DISTINCT_WAITS ? work->started : 0},
    };
    work->waits += work->waits < DISTINCT_WAITS;
}

/* Returns true if it left the end of the wait to the runtime. */
static bool poll(struct ll_waiter *waiter, enum hook_blocking blocking, struct hook_probe *probe)
{
    while (probe->busy(probe)) {
        if (hook_mode() == LL_MODE_OFF)
            return true;
        /* A copy's own time would be mistaken for the work's, so copies are polled to the end. */
        if (blocking == HOOK_SYNCHRONISES && ll_waiter_hand_over(waiter))
            return true;
        ll_waiter_pause(waiter);
    }
    return false;
}

static bool unproven(const struct ll_waiter *waiter, enum hook_blocking blocking)
{
    const struct ll_record *record = waiter->wait.record;
    return blocking == HOOK_MAY_BLOCK && (!record || record->count < CALLS_TO_PROVE_BLOCKING);
}

word hook_device_wait(struct ll_waiter *waiter, enum hook_blocking blocking,
                      struct hook_probe *probe, struct hook_call *call, const word *args)
{
    int saved = errno;
    bool watched = !ll_waiter_hand_over(waiter) && hook_mode() != LL_MODE_OFF &&
                   !unproven(waiter, blocking) && probe->open(probe);
    if (watched && !poll(waiter, blocking, probe))
        ll_waiter_finish(waiter);
    if (watched)
        probe->close(probe); /* Now, while the device may still be busy, it costs no time. */
    errno = saved;
    word result = hook_invoke(call->real, call->arity, args);
    ll_waiter_finish(waiter);
    return result;
}
