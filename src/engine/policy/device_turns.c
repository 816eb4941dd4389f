/* Telling a GPU runtime's turns into waits: see device_turns.h. */
#include "engine/policy/device_turns.h"

/* A host-bound program has the waiter's code and tables cold, so only one brief wait in this many
 * goes through them. */
enum { BRIEF_PASSES = 63 };
/* NVIDIA's turns are 200 ns apart, and under 1 us after a nap. A new call takes 4 us to begin. */
#define NEW_CALL_GAP (3 * LL_US)
/* Interrupts, and cold caches after a long sleep, widen a gap by less. A piece takes longer. */
#define WORK_GAP (40 * LL_US)

static bool is_brief(const struct ll_device_turns *turns)
{
    return turns->left_at - turns->begun < LL_TOO_SHORT_TO_SLEEP;
}

bool ll_device_turns_broke(const struct ll_device_turns *turns, enum ll_device_call call,
                           uint64_t place, int64_t now)
{
    if (!turns->count || call == LL_CALL_OF_ONE_WAIT)
        return false;
    if (place != turns->place || call == LL_TALKATIVE_CALL)
        return place != turns->place;
    bool strict = turns->paused ? call == LL_UNKNOWN_CALL : is_brief(turns);
    return now - turns->left_at > (strict ? NEW_CALL_GAP : WORK_GAP);
}

bool ll_device_turns_count(struct ll_device_turns *turns, uint64_t place, int64_t now)
{
    if (!turns->count) {
        turns->place = place;
        turns->begun = now;
    }
    return turns->count < LL_TURNS_TO_WAIT && ++turns->count == LL_TURNS_TO_WAIT;
}

void ll_device_turns_kind(struct ll_device_turns *turns, uint64_t key)
{
    struct ll_brief_kind *kind = turns->kind = &turns->brief[(key >> 1) % LL_BRIEF_KINDS];
    uint16_t tag = (uint16_t)(key >> 48);
    if (kind->tag != tag)
        *kind = (struct ll_brief_kind){.tag = tag};
    turns->unseen_until = kind->passes ? turns->begun + LL_TOO_SHORT_TO_SLEEP : 0;
}

void ll_device_turns_learn(struct ll_device_turns *turns, bool slept)
{
    struct ll_brief_kind *kind = turns->kind;
    kind->passes = !is_brief(turns) || slept ? 0 : kind->passes ? kind->passes - 1 : BRIEF_PASSES;
}
