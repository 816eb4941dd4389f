/* Backing off between the turns of a communication library's own progress loop. */
#include "hook/waiting/turns.h"

#include "base/clock.h"
#include "base/hash.h"
#include "engine/job/self.h"
#include "hook/loader/call.h"

/* Timing a call takes 100 ns with cold caches, so samples are about this far apart. Calls that are
 * plain yields last mostly for others' turns on the core, so fewer of those are timed. */
#define TIME_BETWEEN_SAMPLES (500 * LL_US)
enum {
    LONGEST_STRIDE = 1024,
    SAMPLES_AVERAGED = 8,
    OUTLIER = 16, /* times the usual length; what a call takes beyond that stands for no other */
};

bool hook_turns_next(struct hook_turns *turns, bool moved)
{
    int64_t now = ll_now();
    bool moving = ll_turns_show_work(&turns->pace, now) || moved;
    enum ll_action action = LL_SPIN;
    if (moving) {
        ll_waiter_saw_progress(&turns->waiter, now);
        action = moved ? LL_SPIN : ll_turns_while_slow(&turns->pace, hook_mode());
        if (action == LL_YIELD)
            ll_engine_offer_core();
    } else {
        action = ll_waiter_pause(&turns->waiter);
    }
    ll_turns_leave(&turns->pace, action, now, action == LL_SPIN ? now : ll_now());
    return moving;
}

void hook_turns_end(struct hook_turns *turns)
{
    /* A wait that ended before its first pause has told the waiter nothing about yields. */
    bool paused = turns->waiter.thread;
    ll_waiter_finish(&turns->waiter);
    ll_turns_end_wait(&turns->pace, paused && turns->pace.crowded ? ll_engine_yielders() : 0);
}

void hook_turns_count_call(struct hook_turns *turns, int64_t start)
{
    int64_t now = ll_now(), unseen = ll_max(0, now - start - turns->waiter.reported_waited);
    ll_count(&ll_self()->tally.waited,
             unseen + ll_min(unseen, OUTLIER * turns->usual) * turns->stride);
    /* The stride follows a slow average, and varies, so as not to keep step with the program. */
    turns->usual += (unseen - turns->usual) / SAMPLES_AVERAGED;
    int64_t spacing = 2 * TIME_BETWEEN_SAMPLES * (turns->pace.plain_waits ? LL_PLAIN_WAITS : 1);
    int64_t most = ll_min(spacing / (turns->usual + 1),
                          ll_min(LONGEST_STRIDE, turns->samples++ / SAMPLES_AVERAGED));
    turns->untimed = turns->stride = (unsigned)(ll_hash(0, (uint64_t)now) % (uint64_t)(most + 1));
}
