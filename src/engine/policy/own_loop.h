/* A run of the program's own polls that find nothing: when it is looked at, whether it may sleep,
 * and when it offers its core. */
#ifndef LULL_ENGINE_POLICY_OWN_LOOP_H
#define LULL_ENGINE_POLICY_OWN_LOOP_H

#include "engine/policy/policy.h"

/* One for each thread and runtime; starts as zeros. Only `offered_at` outlasts a run. */
struct ll_own_loop {
    uint64_t misses; /* those that went unseen too */
    bool idle;
    uint64_t looked_after; /* so many misses */
    int64_t looked_at;
    int64_t begun, offered_at; /* as seen by ll_own_loop_offers() */
};

/* Whether the loop may sleep under a `poll-loops` setting. */
static inline bool ll_own_loop_may_sleep(int64_t setting, bool proved_idle)
{
    return setting == LL_LOOPS_ALWAYS || (setting == LL_LOOPS_PROVED && proved_idle);
}

/* Whether a loop that is not known to be idle has missed often enough to be examined. */
bool ll_own_loop_look_is_due(const struct ll_own_loop *loop);

/* Notes a look. Returns the time since the last, or 0 if the loop did more than spin in it. */
int64_t ll_own_loop_look(struct ll_own_loop *loop, int64_t now);

/* A loop that may be at work does not sleep, but ranks that share its core get their turn. Returns
 * whether it yields now. */
bool ll_own_loop_offers(struct ll_own_loop *loop, int64_t now);

/* How many polls may go unseen before the next run, once one has shown whether it offers its core.
 */
unsigned ll_own_loop_first_skip(bool offers_core);

/* After a miss in a loop that is not idle. Returns how many polls may now go unseen. */
unsigned ll_own_loop_skip(struct ll_own_loop *loop, bool offers_core);

#endif
