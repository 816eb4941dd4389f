/* Which number of items to try next to a measured batch: pure functions of the measurements.
 *
 * They assume one thing, that more items never take less time. */
#ifndef LULL_LIB_SIZING_STEP_H
#define LULL_LIB_SIZING_STEP_H

#include "lib/sizing/points.h"
#include "lib/sizing/space.h"

struct ll_step {
    uint64_t items; /* 0 if there is nothing worth trying */
    bool needed;    /* the device may be far from full: take it whatever the budget */
};

/* A larger batch that may be faster. `no_memory_at` is the least that failed to fit, or 0. */
struct ll_step ll_step_up(const struct ll_batch_space *space, const struct ll_points *points,
                          const struct ll_point *from, uint64_t no_memory_at);

/* A smaller batch that may be as good as the best, or 0. */
uint64_t ll_step_down(const struct ll_batch_space *space, const struct ll_points *points,
                      const struct ll_point *from);

/* A batch a little smaller that loads all units alike; `items` itself if there is none. */
uint64_t ll_step_even(const struct ll_batch_space *space, uint64_t items);

#endif
