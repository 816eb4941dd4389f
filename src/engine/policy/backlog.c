/* Resting while a device works off a full launch queue: see backlog.h. */
#include "engine/policy/backlog.h"

enum {
    FIRST_PROBE = 8, /* kernels */
    /* NVIDIA's queue takes 750 to 1,060 commands. A longer run had the device keeping up. */
    LARGEST_PROBE = 256,
    LONGEST_RUN = 1024,
    /* With less in the queue, being late for a launch could show. */
    DEEP = 16,
    /* Bounds what the last rest of a stretch can cost, as a back-off does. */
    SHARE_OF_TRUST = 12,
    /* Trust fades unless the thread waits or rests a fifth of the time. */
    WORK_PER_WAIT = 4,
    /* What else fills the queue may change, so its depth is measured again. */
    RESTS_BETWEEN_PROBES = 4,
    PACE_MEMORY = 32, /* launches */
};
/* The most host work that goes with one launch. */
#define WORK_FOR_LAUNCH (50 * LL_US)
/* A shorter one would hardly outlast waking. */
#define SHORTEST_REST (200 * LL_US)
/* Longer rests would save under 5% of a core more. */
#define LONGEST_REST (10 * LL_MS)

/* Whether the queue has stayed nearly full since the last launch that waited. */
static bool kept_full(const struct ll_backlog *backlog)
{
    int64_t expected = ll_max(backlog->asked, backlog->capacity);
    return backlog->full_at && !backlog->synchronised &&
           backlog->launches <= ll_clamp(4 * expected, 8 * FIRST_PROBE, LONGEST_RUN);
}

bool ll_backlog_is_deep(const struct ll_backlog *backlog)
{
    return backlog->capacity >= DEEP && backlog->trust > 0 && kept_full(backlog);
}

static void learn(struct ll_backlog *backlog, int64_t waited, int64_t elapsed)
{
    int64_t launches = backlog->launches, idle = waited + backlog->rested;
    /* Longer gaps are most likely another thread's share of the same queue. */
    int64_t work = ll_min(elapsed - idle, launches * WORK_FOR_LAUNCH);
    int64_t trust = backlog->trust + idle - work / WORK_PER_WAIT;
    backlog->trust = ll_clamp(trust, ll_min(backlog->trust, 0), 4 * LONGEST_REST * SHARE_OF_TRUST);
    backlog->probe_in -= elapsed;
    if (backlog->asked) {
        int64_t lacking = ll_max(0, backlog->asked - launches);
        bool grew = !lacking && backlog->asked > backlog->capacity;
        /* One that fell short may have starved the device, which the budget must first pay for. */
        backlog->probe_in = 2 * backlog->penalty * lacking / backlog->asked +
                            (grew ? 0 : RESTS_BETWEEN_PROBES * backlog->rested);
        backlog->capacity = backlog->asked - lacking;
        backlog->probed_pace = backlog->pace;
        if (lacking)
            return;
    }
    int64_t memory = backlog->timed;
    backlog->timed = ll_min(memory + launches, PACE_MEMORY);
    backlog->pace += (elapsed - backlog->pace * launches) / ll_max(1, launches + memory);
    /* Other kernels have come; or the queue holds fewer now, and rests starve the device. */
    if (backlog->pace > 2 * backlog->probed_pace)
        backlog->capacity = 0;
}

static int64_t choose_rest(struct ll_backlog *backlog, const struct ll_rules *rules)
{
    int64_t most =
        ll_min(backlog->trust / SHARE_OF_TRUST, ll_min(rules->max_sleep, rules->max_nap));
    int64_t usual = backlog->pace * (backlog->capacity / 2);
    int64_t needed = 2 * LONGEST_REST / ll_max(1, backlog->pace);
    int64_t room = ll_clamp(ll_min(2 * backlog->capacity, needed), FIRST_PROBE, LARGEST_PROBE);
    if (backlog->probe_in <= 0 && backlog->timed == PACE_MEMORY && backlog->pace * room <= most) {
        backlog->asked = room;
        return backlog->pace * room;
    }
    int64_t rest = ll_min(usual, ll_min(most, LONGEST_REST));
    return backlog->capacity >= FIRST_PROBE && rest >= SHORTEST_REST ? rest : 0;
}

int64_t ll_backlog_full(struct ll_backlog *backlog, const struct ll_rules *rules, int64_t waited,
                        int64_t now)
{
    bool steady = kept_full(backlog);
    if (steady)
        learn(backlog, waited, now - backlog->full_at);
    else if (backlog->penalty) /* The thread never caught up, so its last rest may have cost. */
        backlog->trust = -backlog->penalty;
    backlog->full_at = now;
    backlog->synchronised = false;
    backlog->launches = backlog->asked = backlog->rested = backlog->penalty = 0;
    if (!steady || rules->mode != LL_MODE_AUTO || rules->fixed_sleep || rules->budget <= 0)
        return 0;
    backlog->rested = choose_rest(backlog, rules);
    backlog->penalty = (int64_t)((double)backlog->rested / rules->budget);
    return backlog->rested;
}
