/* Telling a GPU runtime's turns into waits, and which of those are too brief to manage. A wait is
 * an unbroken run of turns. */
#ifndef LULL_ENGINE_POLICY_DEVICE_TURNS_H
#define LULL_ENGINE_POLICY_DEVICE_TURNS_H

#include "engine/policy/policy.h"

enum {
    /* A runtime also calls out for reasons of its own, but not this often from one place. */
    LL_TURNS_TO_WAIT = 4,
    LL_BRIEF_KINDS = 8,
};

/* One for each thread; starts as zeros. */
struct ll_device_turns {
    unsigned count; /* in this run, up to the turn that makes it a wait */
    bool paused;    /* the core was given up in the last */
    uint64_t place; /* where in the runtime they come from */
    int64_t begun, left_at, unseen_until;
    /* Kinds of wait that have proved too brief to manage, and how often they may yet go unseen. */
    struct ll_brief_kind {
        uint16_t tag, passes;
    } brief[LL_BRIEF_KINDS], *kind;
};

/* What is known of the call that a turn comes in. */
enum ll_device_call {
    LL_UNKNOWN_CALL,   /* it has no wrapper, so its end is not seen */
    LL_CALL_IN_PIECES, /* a large copy, with work between its waits */
    LL_TALKATIVE_CALL, /* the runtime also calls out from other places, for other ends */
    LL_CALL_OF_ONE_WAIT,
};

/* Whether the runtime has done something else since its last turn. To take two waits for one would
 * make each sleep longer than the last. */
bool ll_device_turns_broke(const struct ll_device_turns *turns, enum ll_device_call call,
                           uint64_t place, int64_t now);

/* Counts a turn. Returns true at the one that makes the run a wait; then give its kind. */
bool ll_device_turns_count(struct ll_device_turns *turns, uint64_t place, int64_t now);
void ll_device_turns_kind(struct ll_device_turns *turns, uint64_t key);

static inline bool ll_device_turns_are_wait(const struct ll_device_turns *turns)
{
    return turns->count == LL_TURNS_TO_WAIT;
}

/* Whether this turn is left to policy.h, rather than let pass. */
static inline bool ll_device_turn_is_managed(const struct ll_device_turns *turns, int64_t now)
{
    return ll_device_turns_are_wait(turns) && now >= turns->unseen_until;
}

/* Ends a run that was a wait, and in which the thread `slept` or not. */
void ll_device_turns_learn(struct ll_device_turns *turns, bool slept);

#endif
