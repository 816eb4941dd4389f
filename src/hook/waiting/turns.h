/* Backing off between the turns of a communication library's own progress loop. */
#ifndef LULL_HOOK_WAITING_TURNS_H
#define LULL_HOOK_WAITING_TURNS_H

#include "engine/waiter.h"

enum {
    /* A wait that is as short as a message's latency ends within these turns, untouched. */
    HOOK_FREE_TURNS = 200,
    /* Libraries look at some transports only on every few turns. */
    HOOK_TURNS_TO_LOOK = 16,
};

/* One for each thread and API; starts as zeros. */
struct hook_turns {
    struct ll_waiter waiter;

    /* Work that the library does between turns shows only as time. */
    int64_t left_at, quickest, heavy_since;
    int heavy;
};

/* Begins a wait, once `waiter` describes it. */
static inline void hook_turns_begin(struct hook_turns *turns)
{
    turns->waiter.polls_to_look = HOOK_TURNS_TO_LOOK;
    turns->left_at = 0;
}

/* After a turn that did not end the wait, and in which the library says that data `moved` or not.
 * Returns true if the work is moving. Otherwise it pauses. */
bool hook_turns_next(struct hook_turns *turns, bool moved);

#endif
