/* The batches measured so far, and which of them to choose. */
#ifndef LULL_LIB_SIZING_POINTS_H
#define LULL_LIB_SIZING_POINTS_H

#include <stdbool.h>
#include <stdint.h>

/* A smaller batch wins if it has this share of the best rate. */
#define LL_AS_GOOD 0.99

enum { LL_MAX_POINTS = 160 };

/* Stored in the cache as it is. Noise only adds time, so the times are the least seen. */
struct ll_point {
    uint64_t items;
    int64_t ns; /* 0 if the work refused this batch */
    int64_t launch_ns;
    uint32_t group;
    uint32_t rounds; /* how often it was measured */
};

struct ll_points {
    uint64_t count;
    struct ll_point at[LL_MAX_POINTS];
};

/* Items a nanosecond. */
static inline double ll_point_rate(const struct ll_point *point)
{
    return point->ns ? (double)point->items / (double)point->ns : 0;
}

/* Functions that give a point give NULL if there is none. */
const struct ll_point *ll_points_find(const struct ll_points *points, uint64_t items,
                                      uint32_t group);

/* The nearest in one group with fewer items, or with more. */
const struct ll_point *ll_points_below(const struct ll_points *points, uint64_t items,
                                       uint32_t group);
const struct ll_point *ll_points_above(const struct ll_points *points, uint64_t items,
                                       uint32_t group);

/* The stated limit on a launch, or a little over the shortest if none was within it. */
int64_t ll_points_limit(const struct ll_points *points, int64_t stated_ns);

/* Among those within a limit on the launch: the fastest, and the smallest that is as good. */
const struct ll_point *ll_points_best(const struct ll_points *points, int64_t limit_ns);
const struct ll_point *ll_points_choice(const struct ll_points *points, int64_t limit_ns);

/* The fastest of one group; of all, if that is 0. */
const struct ll_point *ll_points_best_in(const struct ll_points *points, int64_t limit_ns,
                                         uint32_t group);

/* Adds a round of measurement to its batch's point, which is made if it is new. */
const struct ll_point *ll_points_add(struct ll_points *points, const struct ll_point *round);

/* Forgets those with more items. Other points may move. */
void ll_points_cut(struct ll_points *points, uint64_t max_items);

#endif
