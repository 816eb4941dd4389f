/* Backing off between the turns of a communication library's own progress loop. */
#include "hook/waiting/turns.h"

#include "base/clock.h"

enum { HEAVY_TURNS_FOR_PROGRESS = 4 };
#define HEAVY_TURN (2 * LL_US)
#define HEAVY_TURN_MEMORY (200 * LL_US)

/* A large message moves through shared memory a piece per turn, and nobody tells Lull. */
static bool library_was_busy(struct hook_turns *turns, int64_t now)
{
    int64_t took = now - turns->left_at;
    if (!turns->left_at)
        return false;
    if (!turns->quickest || took < turns->quickest)
        turns->quickest = took;
    if (took < HEAVY_TURN + 4 * turns->quickest)
        return false;
    if (now - took - turns->heavy_since > HEAVY_TURN_MEMORY)
        turns->heavy = 0;
    turns->heavy_since = now;
    return ++turns->heavy >= HEAVY_TURNS_FOR_PROGRESS;
}

bool hook_turns_next(struct hook_turns *turns, bool moved)
{
    int64_t now = ll_now();
    if (library_was_busy(turns, now) || moved) {
        ll_waiter_saw_progress(&turns->waiter, now);
        turns->left_at = now;
        return true;
    }
    enum ll_action action = ll_waiter_pause(&turns->waiter);
    /* The first turn after a sleep is slow for want of a warm cache. */
    turns->left_at = action == LL_SPIN ? now : action == LL_YIELD ? ll_now() : 0;
    return false;
}
