/* A wait ends when the last of those that it needs arrives. So among the ranks that a call may have
 * waited for, the late one is that which came back to communication last before the call's end. */
#include "cmd/report/lateness.h"

#include "base/clock.h"

enum {
    MOST_SAMPLES = 1 << 20,
    MOST_INSTANTS = 1 << 15,
    GROUPS_AHEAD = 4,
    NOBODY = -1,
    UNASKED = -2
};
/* How far two processes' clocks may differ, on one host and on two. */
#define SKEW_ON_A_HOST (20 * LL_US)
#define SKEW_BETWEEN_HOSTS LL_MS

/* One thread, at the current instant. */
struct cursor {
    const struct profile_moment *next, *next_group, *end; /* the first to end after the instant */
    int process, rank;
    bool waits;
    int64_t back; /* when it next communicates */
    int late, root;
};

struct arrival {
    uint64_t group; /* 0 for any communication */
    int64_t time;
    int cursor;
};

struct sampler {
    LL_LIST(struct cursor) cursors; /* by rank */
    LL_LIST(struct arrival) arrivals;
    int64_t instant, skew;
};

static int order(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_arrival(const void *a, const void *b)
{
    const struct arrival *x = a, *y = b;
    return x->group != y->group ? (x->group > y->group ? 1 : -1) : order(x->time, y->time);
}

static bool is_of_group(const struct profile_moment *moment)
{
    return moment->kind >= PROFILE_AWAITS_GROUP;
}

static void advance(const struct sampler *sampler, struct cursor *cursor)
{
    while (cursor->next < cursor->end && cursor->next->end < sampler->instant)
        cursor->next++;
    const struct profile_moment *next = cursor->next < cursor->end ? cursor->next : NULL;
    cursor->waits = next && next->start <= sampler->instant && next->kind != PROFILE_ACTS &&
                    next->kind < PROFILE_JOINS_GROUP;
    cursor->back = !next ? INT64_MAX : cursor->waits ? next->end : next->start - sampler->skew;
    cursor->late = cursor->root = UNASKED;
}

static const struct profile_moment *group_from(const struct profile_moment *moment,
                                               const struct profile_moment *end)
{
    while (moment < end && !is_of_group(moment))
        moment++;
    return moment;
}

/* Its next collective in each group, unless it is in one of that group's already. */
static void list_groups(struct sampler *sampler, struct cursor *cursor)
{
    enum { FURTHEST = 32 };
    uint64_t seen[GROUPS_AHEAD];
    int count = 0;
    cursor->next_group = group_from(
        cursor->next_group > cursor->next ? cursor->next_group : cursor->next, cursor->end);
    for (const struct profile_moment *at = cursor->next_group;
         at < cursor->end && at - cursor->next_group < FURTHEST && count < GROUPS_AHEAD; at++) {
        int i = 0;
        while (i < count && seen[i] != at->who)
            i++;
        if (i < count || !is_of_group(at))
            continue;
        seen[count++] = at->who;
        if (at->start > sampler->instant)
            *LL_ADD(sampler->arrivals) = (struct arrival){at->who, at->start - sampler->skew,
                                                          (int)(cursor - sampler->cursors.items)};
    }
}

static void list_arrivals(struct sampler *sampler)
{
    bool groups = false, masks = false;
    LL_EACH (cursor, sampler->cursors) {
        groups |= cursor->waits && cursor->next->kind == PROFILE_AWAITS_GROUP;
        masks |= cursor->waits && cursor->next->kind == PROFILE_AWAITS_RANKS;
    }
    sampler->arrivals.count = 0;
    LL_EACH (cursor, sampler->cursors) {
        if (masks)
            *LL_ADD(sampler->arrivals) =
                (struct arrival){0, cursor->back, (int)(cursor - sampler->cursors.items)};
        if (groups)
            list_groups(sampler, cursor);
    }
    LL_SORT(sampler->arrivals, by_arrival);
}

static int last_of_rank(const struct sampler *sampler, const struct profile_moment *wait)
{
    const struct cursor *cursors = sampler->cursors.items;
    int low = 0, count = (int)sampler->cursors.count, late = NOBODY;
    for (int high = count; low < high;) {
        int middle = (low + high) / 2;
        if ((uint64_t)cursors[middle].rank < wait->who)
            low = middle + 1;
        else
            high = middle;
    }
    for (int i = low; i < count && (uint64_t)cursors[i].rank == wait->who; i++)
        if (cursors[i].back < wait->end && (late < 0 || cursors[i].back > cursors[late].back))
            late = i;
    return late;
}

static int last_arrival(const struct sampler *sampler, const struct cursor *waiter)
{
    const struct profile_moment *wait = waiter->next;
    const struct arrival *all = sampler->arrivals.items;
    const struct arrival end = {is_of_group(wait) ? wait->who : 0, wait->end, 0};
    size_t low = 0;
    for (size_t high = sampler->arrivals.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (by_arrival(&all[middle], &end) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- && all[low].group == end.group) {
        const struct cursor *other = &sampler->cursors.items[all[low].cursor];
        if (other->rank != waiter->rank && (end.group || wait->who >> other->rank % 64 & 1))
            return all[low].cursor;
    }
    return NOBODY;
}

/* A chain that leads back into itself, or to a rank that waits for data, has no root. */
static void find_root(struct sampler *sampler, int first)
{
    struct cursor *cursors = sampler->cursors.items;
    int at = first;
    for (; at >= 0 && cursors[at].waits && cursors[at].late == UNASKED; at = cursors[at].late)
        cursors[at].late = cursors[at].next->kind == PROFILE_AWAITS_RANK
                               ? last_of_rank(sampler, cursors[at].next)
                               : last_arrival(sampler, &cursors[at]);
    int root = at < 0 || !cursors[at].waits ? at : (int)ll_max(cursors[at].root, NOBODY);
    for (at = first; at >= 0 && cursors[at].waits && cursors[at].root == UNASKED;
         at = cursors[at].late)
        cursors[at].root = root;
}

static void sample(struct sampler *sampler, struct ll_blames *blames)
{
    struct cursor *cursors = sampler->cursors.items;
    LL_EACH (cursor, sampler->cursors)
        advance(sampler, cursor);
    list_arrivals(sampler);
    LL_EACH (cursor, sampler->cursors) {
        if (!cursor->waits)
            continue;
        find_root(sampler, (int)(cursor - cursors));
        bool blames_someone = cursor->root >= 0 && cursors[cursor->root].rank != cursor->rank;
        *LL_ADD(*blames) =
            (struct ll_blame){cursor->next->site, is_of_group(cursor->next), cursor->process,
                              blames_someone ? cursors[cursor->late].process : NOBODY,
                              blames_someone ? cursors[cursor->root].process : NOBODY};
    }
}

struct ll_blames ll_lateness_sample(const struct ll_launch *launch)
{
    struct sampler sampler = {.skew = SKEW_ON_A_HOST};
    int64_t first = INT64_MAX, last = 0;
    int shift = 0;
    for (int i = 0; i < launch->count; i++) {
        const struct ll_process_data *process = &launch->processes[i];
        if (strcmp(process->actor.host, launch->processes->actor.host) != 0)
            sampler.skew = SKEW_BETWEEN_HOSTS;
        LL_EACH (track, process->tracks) {
            if (!track->count)
                continue;
            *LL_ADD(sampler.cursors) = (struct cursor){.next = track->moments,
                                                       .next_group = track->moments,
                                                       .end = track->moments + track->count,
                                                       .process = i,
                                                       .rank = process->actor.rank};
            shift = (int)ll_max(shift, track->shift);
            first = ll_min(first, track->moments->start);
            last = ll_max(last, track->moments[track->count - 1].end);
        }
    }
    struct ll_blames blames = {0};
    if (sampler.cursors.count > 1) {
        int64_t most = ll_clamp(MOST_SAMPLES / (int64_t)sampler.cursors.count, 1, MOST_INSTANTS);
        while ((last - first) >> shift > most)
            shift++;
        blames.period = INT64_C(1) << shift;
        for (int64_t step = (first >> shift) + 1; step <= last >> shift; step++) {
            sampler.instant = step << shift;
            sample(&sampler, &blames);
        }
    }
    free(sampler.cursors.items);
    free(sampler.arrivals.items);
    return blames;
}
