/* Backing off between the turns of a communication library's own progress loop. */
#ifndef LULL_HOOK_WAITING_TURNS_H
#define LULL_HOOK_WAITING_TURNS_H

#include "engine/policy/turns.h"
#include "engine/waiter.h"

/* One for each thread and runtime; starts as zeros. */
struct hook_turns {
    /* The summary's time waited is that of whole blocking calls, though the waiter sees only the
     * end of the longer ones. The rest is timed on a sample. */
    unsigned untimed; /* calls to let pass before the next one that is timed */
    unsigned stride;  /* how many that one stands for, besides itself */
    struct ll_turns pace;
    int64_t usual, samples; /* of the timed calls */
    struct ll_waiter waiter;
};

/* Begins a wait, once `waiter` describes it. */
static inline void hook_turns_begin(struct hook_turns *turns)
{
    turns->waiter.polls_to_look = ll_turns_begin_wait(&turns->pace);
}

/* After a turn that did not end the wait, and in which the library says that data `moved` or not.
 * Returns true if the work is moving. Otherwise it pauses. */
bool hook_turns_next(struct hook_turns *turns, bool moved);

void hook_turns_end(struct hook_turns *turns);

/* Before a blocking call. Give the result to hook_turns_count_call() after its wait has ended. */
static inline int64_t hook_turns_time_call(struct hook_turns *turns)
{
    if (turns->untimed) {
        turns->untimed--;
        return 0;
    }
    turns->waiter.reported_waited = 0;
    return ll_now();
}
void hook_turns_count_call(struct hook_turns *turns, int64_t start);

#endif
