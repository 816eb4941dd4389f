/* Threads that wait in a loop around sched_yield: see yielder.h. */
#include "engine/policy/yielder.h"

/* The steps of one collective follow each other sooner, even over TCP. */
#define PROXY_SPIN (1 * LL_MS)
/* With the timer's slack, a shorter nap would last as long. */
#define SHORTEST_NAP (50 * LL_US)
/* An abort, or data from the GPU, is seen only when a nap ends. */
#define LONGEST_NAP (10 * LL_MS)
/* What ends a wait comes, on average, in the middle of a nap. */
#define NAP_BUDGETS 2

/* One look at a flag takes less, even in Python under a profiler. After a sleep the caches are
 * cold.
 */
#define WIDEST_LOOK (20 * LL_US)
#define WIDEST_COLD_LOOK (200 * LL_US)

int64_t ll_proxy_nap(const struct ll_rules *rules, int64_t idle, int64_t slept)
{
    bool asked = rules->mode == LL_MODE_SLEEP || rules->mode == LL_MODE_BLOCK;
    if (!asked && (rules->mode != LL_MODE_AUTO || rules->budget <= 0 || idle < PROXY_SPIN))
        return 0;
    int64_t nap =
        ll_clamp((int64_t)(NAP_BUDGETS * rules->budget * (double)idle), SHORTEST_NAP, LONGEST_NAP);
    return ll_max(0, ll_min(nap, ll_min(rules->max_nap, rules->max_sleep - slept)));
}

bool ll_yielder_worked(int64_t span, int yields, bool after_sleep)
{
    return span > yields * (after_sleep ? WIDEST_COLD_LOOK : WIDEST_LOOK);
}
