/* The measuring of one batch. */
#include "lib/sizing/probe.h"

#include "base/clock.h"
#include "base/error.h"

/* Shorter runs than this are repeated. */
#define ENOUGH_NS (2 * LL_MS)
/* A run that is this much slower than a smaller batch leads one to expect is a surprise. */
#define SURPRISE 1.25

enum { MAX_REPEATS = 6 };

int64_t ll_probe_limit(const struct ll_sizing *sizing)
{
    return ll_points_limit(&sizing->points, sizing->space.max_launch_ns);
}

bool ll_probe_affords(struct ll_sizing *sizing, int64_t ns)
{
    int64_t spent = sizing->ops->now(sizing->context) - sizing->started;
    bool affords = spent + ns <= sizing->space.budget_ns;
    sizing->cut_short |= !affords;
    return affords;
}

void ll_probe_release(struct ll_sizing *sizing)
{
    sizing->ops->release(sizing->context);
    sizing->held_items = 0;
}

static bool is_surprise(const struct ll_sizing *sizing, const struct ll_point *point)
{
    const struct ll_point *below = ll_points_below(&sizing->points, point->items, point->group);
    return below && ll_point_rate(point) * SURPRISE < ll_point_rate(below);
}

/* One delay on a busy host must not end the climb, so a run that would is confirmed. */
static bool is_in_doubt(const struct ll_sizing *sizing, const struct ll_point *point)
{
    if (sizing->space.compiles_late &&
        !(sizing->warm_groups & point->group / sizing->space.min_group))
        return true;
    if (point->ns > sizing->space.budget_ns / 4)
        return false;
    return point->launch_ns > ll_probe_limit(sizing) || is_surprise(sizing, point);
}

static int run_round(struct ll_sizing *sizing, struct ll_point *round)
{
    int64_t total = 0;
    for (int runs = 1;; runs++) {
        struct ll_point run = *round;
        int status = sizing->ops->run(sizing->context, &run);
        if (status)
            return status;
        round->ns = runs > 1 ? ll_min(round->ns, run.ns) : run.ns;
        round->launch_ns = runs > 1 ? ll_min(round->launch_ns, run.launch_ns) : run.launch_ns;
        total += round->ns;
        if (runs == MAX_REPEATS ||
            (total >= ENOUGH_NS && !(runs == 1 && is_in_doubt(sizing, round))))
            return 0;
    }
}

static void rule_out_size(struct ll_sizing *sizing, uint64_t items)
{
    sizing->no_memory_at = items;
    sizing->space.max_items = items - 1;
    ll_points_cut(&sizing->points, items - 1);
}

bool ll_probe_apart(struct ll_sizing *sizing, struct ll_point *round)
{
    if (sizing->status)
        return false;
    int status = run_round(sizing, round);
    if (!status) {
        sizing->held_items = ll_more(sizing->held_items, round->items);
        sizing->warm_groups |= round->group / sizing->space.min_group;
        return true;
    }
    round->ns = round->launch_ns = 0;
    ll_probe_release(sizing);
    if (status == -ENOMEM)
        rule_out_size(sizing, round->items);
    else if (status != -EINVAL)
        sizing->status = status;
    return false;
}

const struct ll_point *ll_probe_to_keep(struct ll_sizing *sizing, uint64_t items, uint32_t group)
{
    struct ll_point round = {.items = items, .group = group};
    bool ran = ll_probe_apart(sizing, &round);
    if (sizing->status || items > sizing->space.max_items)
        return NULL;
    const struct ll_point *point = ll_points_add(&sizing->points, &round);
    if (!point)
        sizing->status = ll_fail(ENOSPC, "no batch ran reliably in %d tries", LL_MAX_POINTS);
    sizing->ops->progress(sizing->context);
    return ran ? point : NULL;
}

const struct ll_point *ll_probe(struct ll_sizing *sizing, uint64_t items, uint32_t group)
{
    const struct ll_point *point = ll_probe_to_keep(sizing, items, group);
    /* A driver that spills may have put the whole buffer on the host, and that would slow every
     * smaller batch in it too. */
    if (point && is_surprise(sizing, point))
        ll_probe_release(sizing);
    return point;
}
