/* Which turns of a communication library's loop are let pass, which are a plain yield, and which
 * are left to policy.h. Also what their timing says of work that Lull is not told of. */
#ifndef LULL_ENGINE_POLICY_TURNS_H
#define LULL_ENGINE_POLICY_TURNS_H

#include "engine/policy/policy.h"

enum {
    /* A wait that is as short as a message's latency ends within these turns, untouched. */
    LL_FREE_TURNS = 200,
    /* Libraries look at some transports only on every few turns. */
    LL_TURNS_TO_LOOK = 16,
    /* Among many ranks to a core, most waits end after a yield or two, and the waiter's bookkeeping
     * would show. While yields are known to help, most waits therefore begin with a few. */
    LL_PLAIN_YIELDS = 16,
    LL_PLAIN_WAITS = 32,
    /* With more ranks to a core the waiter finds its memory ever colder, so it is seen less often.
     */
    LL_RANKS_THAT_STAY_WARM = 4,
};

/* One for each thread and library; starts as zeros. */
struct ll_turns {
    unsigned count;       /* in this call */
    unsigned plain_waits; /* how many more may begin with plain yields */
    unsigned serving;     /* counts down to 1 after a turn that served a peer */
    bool waiting;         /* the waiter has taken over */
    bool crowded;         /* as of the last wait */
    bool sparse;          /* the library polls hundreds of times between two turns */
    bool greedy;          /* it may move many pieces of a message in one turn, and not say so */

    int64_t left_at, slept, quickest, slow_since;
    int slow;
};

/* Counts a turn, and says whether it is let pass. */
static inline bool ll_turn_is_free(struct ll_turns *turns)
{
    unsigned free_turns = turns->sparse ? !turns->crowded : turns->crowded ? 1 : LL_FREE_TURNS;
    return ++turns->count <= free_turns && !turns->waiting;
}

/* The same in the usual case alone, which is on the path of every message. Otherwise it returns
 * false, and counts nothing. */
static inline bool ll_turn_is_plainly_free(struct ll_turns *turns)
{
    bool free = !(turns->waiting | turns->crowded | turns->sparse) && turns->count < LL_FREE_TURNS;
    turns->count += free;
    return free;
}

/* Says whether a turn is a plain yield, and if so counts it. */
static inline bool ll_turn_is_plain(struct ll_turns *turns)
{
    if (!turns->plain_waits || turns->waiting || turns->count >= LL_PLAIN_YIELDS)
        return false;
    turns->plain_waits -= !turns->count++;
    return true;
}

/* The same for all of a call's plain yields at once, before it is made. Returns their number. */
static inline unsigned ll_turns_take_plain(struct ll_turns *turns)
{
    turns->plain_waits--;
    return turns->count = LL_PLAIN_YIELDS;
}

/* After that call, which left some of them unmade. One that made none was no wait. */
static inline void ll_turns_return_plain(struct ll_turns *turns, unsigned unmade)
{
    turns->count -= unmade;
    turns->plain_waits += unmade == LL_PLAIN_YIELDS;
}

/* Turns that serve others' one-sided accesses, and those between, are on the others' critical
 * path. Says whether this turn is let pass for that reason. */
static inline bool ll_turn_serves(struct ll_turns *turns, bool moved)
{
    if (moved && turns->waiting)
        turns->serving = LL_FREE_TURNS;
    else if (turns->serving > 1)
        turns->serving--;
    else
        return false;
    return true;
}

/* The waiter takes over. Returns how many turns it takes the library to look everywhere. */
static inline int ll_turns_begin_wait(struct ll_turns *turns)
{
    turns->waiting = true;
    turns->left_at = 0;
    return turns->sparse ? 1 : LL_TURNS_TO_LOOK;
}

/* `yielders` are the ranks to a core if the wait has shown that yields help, or else 0. */
static inline void ll_turns_end_wait(struct ll_turns *turns, int yielders)
{
    unsigned batches = (yielders + LL_RANKS_THAT_STAY_WARM - 1) / LL_RANKS_THAT_STAY_WARM;
    turns->plain_waits = turns->crowded ? LL_PLAIN_WAITS * batches : 0;
    turns->serving = 0;
    turns->waiting = false;
}

/* At a turn of a wait: whether the library has been at work since Lull left the last. */
bool ll_turns_show_work(struct ll_turns *turns, int64_t now);

/* What to do at such a turn, if the library has not said that data moved. A look at many requests
 * is slow too, and may never end while the rank that it waits for has no core. */
static inline enum ll_action ll_turns_while_slow(const struct ll_turns *turns, enum ll_mode mode)
{
    return turns->crowded && mode != LL_MODE_SPIN ? LL_YIELD : LL_SPIN;
}

/* Lull leaves a turn that began at `from`, and in which it did `action`. */
static inline void ll_turns_leave(struct ll_turns *turns, enum ll_action action, int64_t from,
                                  int64_t now)
{
    turns->slept = action == LL_SLEEP ? now - from : 0;
    turns->left_at = now;
}

#endif
