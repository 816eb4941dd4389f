/* Threads that wait in a loop around sched_yield: pure functions of time. */
#ifndef LULL_ENGINE_POLICY_YIELDER_H
#define LULL_ENGINE_POLICY_YIELDER_H

#include "engine/policy/policy.h"

/* How long a proxy that has moved nothing for `idle`, and slept for `slept` of that, may sleep on
 * its sockets. 0 means that it yields. */
int64_t ll_proxy_nap(const struct ll_rules *rules, int64_t idle, int64_t slept);

/* Whether a loop did more than look, when it spent `span` outside so many yields. */
bool ll_yielder_worked(int64_t span, int yields, bool after_sleep);

/* A loop is let be until it has spun for this long. Locks spin for less. */
#define LL_YIELDER_NOTICED (10 * LL_MS)

#endif
