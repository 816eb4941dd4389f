/* The batches measured so far. */
#include "lib/sizing/points.h"

#include "base/clock.h"

#include <stddef.h>

#define LL_EACH(point, points)                                                                \
    for (const struct ll_point *point = (points)->at; point < (points)->at + (points)->count; \
         point++)

const struct ll_point *ll_points_find(const struct ll_points *points, uint64_t items,
                                      uint32_t group)
{
    const struct ll_point *found = ll_points_below(points, items + 1, group);
    return found && found->items == items ? found : NULL;
}

const struct ll_point *ll_points_below(const struct ll_points *points, uint64_t items,
                                       uint32_t group)
{
    const struct ll_point *found = NULL;
    LL_EACH (point, points)
        if (point->group == group && point->items < items &&
            (!found || point->items > found->items))
            found = point;
    return found;
}

const struct ll_point *ll_points_above(const struct ll_points *points, uint64_t items,
                                       uint32_t group)
{
    const struct ll_point *found = NULL;
    LL_EACH (point, points)
        if (point->group == group && point->items > items &&
            (!found || point->items < found->items))
            found = point;
    return found;
}

int64_t ll_points_limit(const struct ll_points *points, int64_t stated_ns)
{
    int64_t shortest = LL_FOREVER;
    LL_EACH (point, points)
        if (point->ns)
            shortest = ll_min(shortest, point->launch_ns);
    return shortest <= stated_ns ? stated_ns : shortest + shortest / 4;
}

const struct ll_point *ll_points_best(const struct ll_points *points, int64_t limit_ns)
{
    return ll_points_best_in(points, limit_ns, 0);
}

const struct ll_point *ll_points_best_in(const struct ll_points *points, int64_t limit_ns,
                                         uint32_t group)
{
    const struct ll_point *best = NULL;
    LL_EACH (point, points)
        if ((!group || point->group == group) && point->launch_ns <= limit_ns &&
            ll_point_rate(point) > (best ? ll_point_rate(best) : 0))
            best = point;
    return best;
}

const struct ll_point *ll_points_choice(const struct ll_points *points, int64_t limit_ns)
{
    const struct ll_point *choice = ll_points_best(points, limit_ns);
    if (!choice)
        return NULL;
    double enough = LL_AS_GOOD * ll_point_rate(choice);
    LL_EACH (point, points) {
        bool better =
            point->items == choice->items ? point->ns < choice->ns : point->items < choice->items;
        if (better && point->launch_ns <= limit_ns && ll_point_rate(point) >= enough)
            choice = point;
    }
    return choice;
}

const struct ll_point *ll_points_add(struct ll_points *points, const struct ll_point *round)
{
    const struct ll_point *known = ll_points_find(points, round->items, round->group);
    if (!known && points->count == LL_MAX_POINTS)
        return NULL;
    struct ll_point sum = *round;
    sum.rounds = known ? known->rounds + 1 : 1;
    if (known && known->ns) {
        sum.ns = ll_min(sum.ns, known->ns);
        sum.launch_ns = ll_min(sum.launch_ns, known->launch_ns);
    }
    struct ll_point *point =
        points->at + (known ? (uint64_t)(known - points->at) : points->count++);
    *point = sum;
    return point;
}

void ll_points_cut(struct ll_points *points, uint64_t max_items)
{
    uint64_t kept = 0;
    LL_EACH (point, points)
        if (point->items <= max_items)
            points->at[kept++] = *point;
    points->count = kept;
}
