/* The choices of liblull's one-sided operations that come before policy.h's, or without it. */
#ifndef LULL_ENGINE_POLICY_REMOTE_H
#define LULL_ENGINE_POLICY_REMOTE_H

#include "base/clock.h"

#include <stdbool.h>

/* Another thread may take the event that would have ended a block on a descriptor. */
#define LL_LONGEST_BLOCK (10 * LL_MS)
/* Most answers come within this, and entering the waiter would add to their latency. */
#define LL_FREE_SPIN (5 * LL_US)
/* How long a request may lie unanswered where no descriptor tells of it. */
#define LL_SHORTEST_SERVER_NAP (50 * LL_US)
#define LL_LONGEST_SERVER_NAP (1 * LL_MS)
/* For a rank that cannot be rung to wake from a sleep of 10 ms, and leave its call. Where it has to
 * queue for a core as well, that takes many time slices. */
#define LL_TIME_TO_CATCH_UP (30 * LL_MS)
#define LL_CROWDED_TIME_TO_CATCH_UP (250 * LL_MS)

/* Whether a wait has spun freely for long enough. `until` starts as 0. */
static inline bool ll_free_spin_is_over(int64_t *until, int64_t now)
{
    if (!*until)
        *until = now + LL_FREE_SPIN;
    return now >= *until;
}

/* For a thread that serves peers, and was last asked `quiet` ago. A request then waits a sixteenth
 * of that on average. */
static inline int64_t ll_server_nap(int64_t quiet)
{
    return ll_clamp(quiet / 8, LL_SHORTEST_SERVER_NAP, LL_LONGEST_SERVER_NAP);
}

#endif
