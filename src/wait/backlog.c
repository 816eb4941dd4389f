/* Resting while a device works off a full launch queue: see backlog.h. */
#include "wait/backlog.h"

#include "core/hash.h"

enum {
    /* NVIDIA's queue takes 750 to 1,060 launches. A longer run had the device keeping up. */
    DEEPEST = 1024,
    /* With less, launches wait for another reason, such as CUDA_LAUNCH_BLOCKING. */
    SHALLOWEST = 128,
    /* The kernels that are queued may be far shorter than those that have just ended. */
    SHARE_OF_QUEUE = 8,
    /* Bounds what the last rest of a stretch can cost, as a back-off does. */
    SHARE_OF_TRUST = 16,
    /* Trust fades unless the thread waits or rests a fifth of the time. */
    WORK_PER_WAIT = 4,
    /* A shorter rest might make no room. Kernels that long are slept through one by one. */
    KERNELS_IN_REST = 4,
    /* One long kernel can outlast a rest or two. */
    FUTILE_RESTS = 3,
    PACE_MEMORY = 32, /* launches */
};
#define SHORTEST_REST (200 * LL_US)
/* Longer rests would save under 5% of a core more. */
#define LONGEST_REST (10 * LL_MS)

static bool caught_up(const struct ll_backlog *backlog)
{
    return backlog->depth >= SHALLOWEST && backlog->launches <= backlog->depth / 2;
}

bool ll_backlog_is_deep(const struct ll_backlog *backlog)
{
    return backlog->proved && caught_up(backlog);
}

/* A kernel's first launch may load it, which waits for the device to run dry. */
static bool has_waited_before(struct ll_backlog *backlog, uint64_t kernel)
{
    uint64_t hash = ll_hash(0, kernel);
    uint16_t *seen = &backlog->waited_for[hash % LL_BACKLOG_KERNELS], tag = hash >> 48 | 1;
    bool before = *seen == tag;
    *seen = tag;
    return before;
}

/* A rest must make room in the queue, and the thread must fill it again soon. */
static void judge_rest(struct ll_backlog *backlog)
{
    bool made_room = backlog->launches > 1;
    backlog->futile = made_room ? 0 : backlog->futile + 1;
    backlog->proved |= made_room;
    if (caught_up(backlog) && backlog->futile < FUTILE_RESTS)
        return;
    backlog->trust = -backlog->penalty * ll_max(1, backlog->futile);
    backlog->proved = false;
    backlog->futile = 0;
}

int64_t ll_backlog_full(struct ll_backlog *backlog, uint64_t kernel, int64_t waited, int64_t now)
{
    bool steady = has_waited_before(backlog, kernel) && caught_up(backlog);
    int64_t elapsed = now - backlog->full_at, launches = backlog->launches;
    if (steady) {
        int64_t idle = waited + backlog->rested;
        int64_t trust = backlog->trust + idle - (elapsed - idle) / WORK_PER_WAIT;
        backlog->trust =
            ll_clamp(trust, ll_min(backlog->trust, 0), 2 * LONGEST_REST * SHARE_OF_TRUST);
        backlog->pace += (elapsed - backlog->pace * launches) / (launches + PACE_MEMORY);
    }
    if (backlog->rested)
        judge_rest(backlog);
    backlog->depth = ll_clamp(launches, backlog->depth, DEEPEST);
    backlog->full_at = now;
    backlog->launches = backlog->rested = 0;
    int64_t safe = ll_min(backlog->pace * (backlog->depth / SHARE_OF_QUEUE),
                          ll_min(backlog->trust / SHARE_OF_TRUST, LONGEST_REST));
    return steady && safe >= SHORTEST_REST ? safe : 0;
}

int64_t ll_backlog_take_rest(struct ll_backlog *backlog, const struct ll_rules *rules, int64_t safe)
{
    int64_t rest = ll_min(safe, ll_min(rules->max_sleep, rules->max_nap));
    if (rules->mode != LL_MODE_AUTO || rules->fixed_sleep || rules->budget <= 0 ||
        rest < ll_max(SHORTEST_REST, KERNELS_IN_REST * backlog->pace))
        return 0;
    /* As long on a full queue as the budget needs to pay for the rest. */
    backlog->penalty = (int64_t)((double)rest / rules->budget);
    return backlog->rested = rest;
}
