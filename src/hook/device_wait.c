/* Waiting for a GPU, whichever API it is behind. */
#include "hook/device_wait.h"

#include "core/clock.h"
#include "core/hash.h"
#include "hook/params.h"

#include <errno.h>

enum {
    /* Waits past this many on one submission share a key, or each would be a stranger. */
    DISTINCT_WAITS = 8,
    /* In ll_record.long_waits: the last three calls of a kind all blocked. */
    PROOF_OF_BLOCKING = 7,
    /* The engine still sees one brief wait in this many, and so learns of new settings. */
    BRIEF_PASSES = 63,
};

void hook_work_add(struct hook_work *work, uint64_t identity, uint64_t size)
{
    if (work->waits || !work->started) {
        work->kernels = work->sizes = work->waits = 0;
        work->started = ll_now();
    }
    work->kernels = ll_hash(work->kernels, identity);
    work->sizes = ll_hash(ll_hash(work->sizes, identity), size);
}

static void count_wait(struct hook_work *work)
{
    work->waits += work->waits < DISTINCT_WAITS;
}

void hook_work_describe(struct hook_work *work, enum ll_api api, struct ll_waiter *waiter)
{
    *waiter = (struct ll_waiter){
        .api = api,
        .wait = {.key = ll_hash(work->sizes, work->waits) | 1,
                 .family = ll_hash(work->kernels, work->waits) << 1 | 2,
                 .started = work->waits < DISTINCT_WAITS ? work->started : 0},
    };
    count_wait(work);
}

static struct hook_brief *brief_of(struct hook_work *work, const struct hook_call *call,
                                   uint16_t *tag)
{
    uint64_t key = ll_hash(ll_hash(work->sizes, work->waits), (word)call);
    *tag = (uint16_t)(key >> 48);
    return &work->brief[key % HOOK_BRIEF_WAITS];
}

bool hook_brief_wait(struct hook_work *work, enum ll_api api, struct hook_call *call,
                     const word *args, word *result)
{
    uint16_t tag;
    struct hook_brief *brief = brief_of(work, call, &tag);
    if (brief->tag != tag || !brief->passes)
        return false;
    count_wait(work);
    int64_t begun = ll_now();
    *result = hook_pass(call, args);
    int64_t waited = ll_now() - begun;
    brief->passes = waited < LL_TOO_SHORT_TO_SLEEP ? brief->passes - 1 : 0;
    struct ll_tally *tally = &ll_self()->tally[api];
    ll_count(&tally->waits, 1);
    ll_count(&tally->waited, waited);
    return true;
}

/* If the call would not have blocked this time, the work may be waiting for what the program does
 * next. So Lull waits for at most twice the longest length it has seen, and then wants new proof.
 */
static bool outlasts_proof(const struct ll_wait *wait)
{
    if (ll_record_outlook(wait->record, (ll_now() - wait->started) / 2, 0).ahead)
        return false;
    wait->record->long_waits = 0;
    return true;
}

/* Returns true if it left the end of the wait to the runtime. */
static bool poll(struct ll_waiter *waiter, enum hook_blocking blocking, struct hook_probe *probe)
{
    while (probe->busy(probe)) {
        if (hook_mode() == LL_MODE_OFF ||
            (blocking == HOOK_MAY_BLOCK && outlasts_proof(&waiter->wait)))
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
    return blocking == HOOK_MAY_BLOCK &&
           (!record || (record->long_waits & PROOF_OF_BLOCKING) != PROOF_OF_BLOCKING);
}

/* Whether a copy blocks depends on the call and its size. */
static void key_by_copy(struct ll_wait *wait, struct hook_call *call, const word *args)
{
    int bytes = (int)hook_layout_of(call)->bytes;
    wait->key = ll_hash(ll_hash(wait->family, (word)call), bytes < 0 ? 0 : args[bytes]) | 1;
    wait->family = 0;
}

word hook_device_wait(struct hook_work *work, enum ll_api api, enum hook_blocking blocking,
                      struct hook_probe *probe, struct hook_call *call, const word *args)
{
    int saved = errno;
    uint16_t tag;
    struct hook_brief *brief = brief_of(work, call, &tag);
    struct ll_waiter waiter;
    hook_work_describe(work, api, &waiter);
    if (blocking == HOOK_MAY_BLOCK)
        key_by_copy(&waiter.wait, call, args);
    bool left_alone = ll_waiter_hand_over(&waiter);
    bool watched = !left_alone && hook_mode() != LL_MODE_OFF && !unproven(&waiter, blocking) &&
                   probe->open(probe);
    if (watched && !poll(&waiter, blocking, probe))
        ll_waiter_finish(&waiter);
    if (watched)
        probe->close(probe); /* Now, while the device may still be busy, it costs no time. */
    errno = saved;
    word result = hook_pass(call, args);
    ll_waiter_finish(&waiter);
    if (left_alone && waiter.reported_waited < LL_TOO_SHORT_TO_SLEEP)
        *brief = (struct hook_brief){tag, BRIEF_PASSES};
    return result;
}
