/* The search for a batch and a group: fill the device, then vary the group and the items in turn
 * around the best so far. Points are copied, since a probe may move them. */
#include "lib/sizing/search.h"

#include "base/clock.h"
#include "base/error.h"
#include "lib/sizing/step.h"

#include <inttypes.h>
#include <math.h>

/* A walk through the groups ends at one with less than this share of the best rate. */
#define PROMISING 0.85
#define HOPELESS 0.6
/* The gain from doubling a group that shows a device with room to spare. */
#define PAID_IN_FULL 1.5
/* Batches with this share of the best rate are measured twice. */
#define CONTENDING 0.97
/* A cached rate holds if it is within this factor. */
#define DRIFT 1.3

enum {
    FIRST_GROUP = 256,
    /* Work that refuses small batches is offered larger ones, up to this. */
    LAST_OFFER = 4096,
    ROUNDS = 3,
    RACERS = 4,
    /* The rest of the table is kept for steps that are needed. */
    OPTIONAL_POINTS = LL_MAX_POINTS / 2,
};

static const struct ll_point nothing = {.items = 0};

static struct ll_point copy_of(const struct ll_point *point)
{
    return point ? *point : nothing;
}

static struct ll_point best_of(const struct ll_sizing *s)
{
    return copy_of(ll_points_best(&s->points, ll_probe_limit(s)));
}

static struct ll_point choice_of(const struct ll_sizing *s)
{
    return copy_of(ll_points_choice(&s->points, ll_probe_limit(s)));
}

/* Measures a batch if the budget allows, guessing its time from the batch `like`. */
static bool try_batch(struct ll_sizing *s, uint64_t items, uint32_t group,
                      const struct ll_point *like)
{
    double ns = (double)like->ns * fmax((double)items / (double)like->items, 1);
    if (s->status || !items || items > s->space.max_items || s->points.count >= OPTIONAL_POINTS ||
        !ll_probe_affords(s, (int64_t)ns))
        return false;
    ll_probe(s, items, group);
    return true;
}

/* Tries the middle group, then smaller ones, then larger ones, until one runs. */
static bool offer(struct ll_sizing *s, uint64_t items)
{
    const struct ll_batch_space *space = &s->space;
    uint32_t first = space->min_group;
    while (first < space->max_group && first * 2 <= FIRST_GROUP)
        first *= 2;
    for (uint32_t group = first; group <= space->max_group;) {
        if (ll_probe(s, items, group))
            return true;
        if (s->status || items > space->max_items)
            break;
        group = group == space->min_group ? first * 2 : group > first ? group * 2 : group / 2;
    }
    return false;
}

static void find_first(struct ll_sizing *s)
{
    const struct ll_batch_space *space = &s->space;
    uint64_t items = ll_fewer(space->first_items, space->max_items), offered = 0;
    while (!s->status && !best_of(s).items) {
        if (items > space->max_items)
            items = ll_more(space->max_items / 2, space->min_items);
        if (items > space->max_items || items < space->min_items)
            s->status = ll_fail(ENOMEM, "no memory for a batch of %" PRIu64 ": %s",
                                space->min_items, lull_error());
        else if (items <= offered || offered >= LAST_OFFER)
            s->status = ll_fail(EINVAL, "no batch runs in any group: %s", lull_error());
        else if (!offer(s, items) && items <= space->max_items) {
            offered = items;
            items = ll_fewer(items * 8, space->max_items);
        }
    }
}

static bool step_up(struct ll_sizing *s, struct ll_point from)
{
    if (s->status || !from.items)
        return false;
    struct ll_step step = ll_step_up(&s->space, &s->points, &from, s->no_memory_at);
    if (!step.needed)
        return try_batch(s, step.items, from.group, &from);
    ll_probe(s, step.items, from.group);
    return true;
}

static bool step_down(struct ll_sizing *s, struct ll_point from)
{
    return from.items &&
           try_batch(s, ll_step_down(&s->space, &s->points, &from), from.group, &from);
}

/* Grows the batch for as long as the largest is the best. */
static void climb(struct ll_sizing *s)
{
    struct ll_point best = best_of(s);
    /* The caller's first batch may be too long already. */
    if (best.launch_ns > s->space.max_launch_ns && best.items > s->space.min_items &&
        !ll_points_below(&s->points, best.items, best.group))
        ll_probe(s, s->space.min_items, best.group);
    do
        best = best_of(s);
    while (!ll_points_above(&s->points, best.items, best.group) && step_up(s, best));
}

/* The share of the best rate that a batch has, measuring it if need be; 0 if that cannot be. */
static double share_of(struct ll_sizing *s, uint64_t items, uint32_t group, struct ll_point like)
{
    if (!ll_points_find(&s->points, items, group))
        try_batch(s, items, group, &like);
    struct ll_point point = copy_of(ll_points_find(&s->points, items, group)), best = best_of(s);
    return point.ns ? ll_point_rate(&point) / ll_point_rate(&best) : 0;
}

/* The fastest of a group, if it has at least this share of the best rate. */
static struct ll_point leader_of(const struct ll_sizing *s, uint32_t group, double share)
{
    struct ll_point leader = copy_of(ll_points_best_in(&s->points, ll_probe_limit(s), group));
    struct ll_point best = best_of(s);
    return ll_point_rate(&leader) >= share * ll_point_rate(&best) ? leader : nothing;
}

/* Doubles the group for as long as that looks promising. Unless that pays in full, the device is
 * full, and fewer items may do as well, or better by ending with a whole wave. */
static void try_larger_groups(struct ll_sizing *s, struct ll_point from)
{
    while (from.items && from.group < s->space.max_group) {
        uint32_t group = from.group * 2;
        double share = share_of(s, from.items, group, from);
        uint64_t even = ll_step_even(&s->space, from.items);
        if (share < PAID_IN_FULL * share_of(s, from.items, from.group, from)) {
            share_of(s, even, group, from);
            if (share >= HOPELESS)
                share_of(s, ll_more(even / 2, s->space.min_items), group, from);
        }
        struct ll_point choice = choice_of(s);
        from = choice.group == group ? choice : leader_of(s, group, PROMISING);
    }
}

/* Halves the group likewise. Where a group shares one item, a smaller one needs more items to
 * fill the device. */
static void try_smaller_groups(struct ll_sizing *s, struct ll_point from)
{
    while (from.items && from.group > s->space.min_group) {
        uint32_t group = from.group / 2;
        if (share_of(s, from.items, group, from) < LL_AS_GOOD &&
            from.launch_ns * 2 <= ll_probe_limit(s))
            share_of(s, ll_fewer(from.items * 2, s->space.max_items), group, from);
        from = leader_of(s, group, PROMISING);
    }
}

static void vary_group(struct ll_sizing *s)
{
    struct ll_point from = choice_of(s);
    if (!from.items)
        return;
    try_larger_groups(s, from);
    if (share_of(s, from.items, from.group, from) >= PROMISING)
        try_smaller_groups(s, from);
}

/* Looks for a peak past any batch of the leading groups. */
static bool step_up_anywhere(struct ll_sizing *s)
{
    for (uint64_t i = 0; i < s->points.count; i++) {
        struct ll_point point = s->points.at[i];
        if (leader_of(s, point.group, PROMISING).items && point.ns &&
            point.launch_ns <= ll_probe_limit(s) && step_up(s, point))
            return true;
    }
    return false;
}

static void vary_items(struct ll_sizing *s)
{
    while (step_down(s, choice_of(s)) || step_up(s, best_of(s)) || step_up_anywhere(s))
        continue;
}

/* Measures the fastest few again, so that one delay does not decide between them. */
static void race(struct ll_sizing *s)
{
    struct ll_points field = s->points;
    struct ll_point best = best_of(s), racers[RACERS];
    int count = 0;
    for (; count < RACERS; count++) {
        racers[count] = copy_of(ll_points_best(&field, ll_probe_limit(s)));
        if (ll_point_rate(&racers[count]) <= CONTENDING * ll_point_rate(&best))
            break;
        ll_points_add(&field,
                      &(struct ll_point){racers[count].items, .group = racers[count].group});
    }
    for (int i = 0; count > 1 && i < count; i++)
        if (racers[i].rounds == 1)
            try_batch(s, racers[i].items, racers[i].group, &racers[i]);
}

static void explore(struct ll_sizing *s)
{
    find_first(s);
    climb(s);
    for (int round = 0; round < ROUNDS; round++) {
        vary_group(s);
        struct ll_point before = choice_of(s);
        vary_items(s);
        if (choice_of(s).items == before.items)
            break;
    }
    race(s);
}

/* Gives back what the choice does not need, and has it run in new memory before relying on that. */
static const struct ll_point *settle(struct ll_sizing *s)
{
    struct ll_point choice = choice_of(s);
    if (s->status || !choice.items)
        return NULL;
    if (s->held_items > choice.items + choice.items / 8)
        ll_probe_release(s);
    if (s->held_items >= choice.items)
        return ll_points_find(&s->points, choice.items, choice.group);
    return ll_probe_to_keep(s, choice.items, choice.group);
}

const struct ll_point *ll_sizing_search(struct ll_sizing *s)
{
    const struct ll_point *choice = NULL;
    while (!choice && !s->status) {
        explore(s);
        choice = settle(s);
    }
    return choice;
}

struct ll_point ll_sizing_lengthen(struct ll_sizing *s, struct ll_point choice, int64_t least_ns)
{
    int64_t wanted = (ll_min(least_ns, LL_FOREVER) + choice.launch_ns - 1) / choice.launch_ns;
    uint64_t times = ll_fewer(ll_min(wanted, s->space.max_launch_ns / choice.launch_ns),
                              s->space.max_items / choice.items);
    struct ll_point longer = {.items = choice.items * times, .group = choice.group};
    /* The rates are not compared: work that rounds its items down looks faster in a small batch. */
    return times > 1 && ll_probe_apart(s, &longer) ? longer : choice;
}

const struct ll_point *ll_sizing_recheck(struct ll_sizing *s)
{
    struct ll_point choice = choice_of(s);
    int64_t limit = ll_probe_limit(s);
    /* The first run of a process is often slow, so it has a second chance. */
    for (int chance = 0; choice.items && chance < 2; chance++) {
        struct ll_point now = {.items = choice.items, .group = choice.group};
        if (!ll_probe_apart(s, &now))
            break;
        double drift = ll_point_rate(&now) / ll_point_rate(&choice);
        if (drift < DRIFT && drift > 1 / DRIFT && now.launch_ns <= limit)
            return ll_points_find(&s->points, choice.items, choice.group);
    }
    s->points.count = s->status ? s->points.count : 0;
    return NULL;
}
