/* Which number of items to try next to a measured batch. */
#include "lib/sizing/step.h"

#include "base/clock.h"

#include <math.h>
#include <stddef.h>

/* Above this slope the time hardly grows with the batch: the device is not yet full. */
#define FILLING 0.75
#define WORTH_TRYING 1.01
#define WORTH_A_WAVE 1.05
#define WORTH_OVERRUN 1.5
/* Sizes closer than this are not told apart, when looking for a smaller one or for a slope. */
#define NEAR 1.15

enum { STRIDE = 4, LONG_STRIDE = 16 };

/* A device runs its groups in waves, so rates peak at multiples of its units, and most often where
 * the multiplier is round. Gives the roundest from `low` to `high`, or else `fallback`. */
static uint64_t roundest(uint32_t units, uint64_t low, uint64_t high, uint64_t fallback)
{
    for (uint64_t step = units; step <= high && high / step * step >= low; step *= 2)
        fallback = high / step * step;
    return fallback;
}

/* Strictly inside a gap, near its middle; 0 if it has no inside. */
static uint64_t between(uint32_t units, uint64_t low, uint64_t high)
{
    if (high <= low + 1)
        return 0;
    if (high / low >= 3) {
        double middle = sqrt((double)low * (double)high);
        return roundest(units, (uint64_t)(middle / M_SQRT2) + 1, (uint64_t)(middle * M_SQRT2),
                        (uint64_t)ceil(middle));
    }
    uint64_t margin = ll_more((high - low) / 4, 1);
    return roundest(units, low + margin, high - margin, low + (high - low) / 2);
}

/* The rate grows as items^slope on the way to `from`: 1 while filling, 0 when full or falling.
 * NAN if there is nothing to compare with. */
static double slope_at(const struct ll_points *points, const struct ll_point *from)
{
    const struct ll_point *before =
        ll_points_below(points, (uint64_t)((double)from->items / NEAR) + 1, from->group);
    if (!before || !before->ns)
        return NAN;
    double slope = log(ll_point_rate(from) / ll_point_rate(before)) /
                   log((double)from->items / (double)before->items);
    return fmin(fmax(slope, 0), 1);
}

static double best_rate(const struct ll_batch_space *space, const struct ll_points *points)
{
    return ll_point_rate(ll_points_best(points, ll_points_limit(points, space->max_launch_ns)));
}

/* Past all that was measured. At worst the launch grows in step with the batch. */
static uint64_t stride(const struct ll_batch_space *space, const struct ll_points *points,
                       const struct ll_point *from, double slope)
{
    bool filling = !(slope < FILLING);
    bool cheap = !isnan(slope) || from->ns < space->budget_ns / LONG_STRIDE;
    double room = (double)ll_points_limit(points, space->max_launch_ns) / (double)from->launch_ns;
    double safe = room * (filling ? 2 : 0.95);
    double factor = fmin(filling && cheap ? LONG_STRIDE : STRIDE, safe);
    /* Stopping just short of the end would cost a further run. */
    if ((double)from->items * fmin(factor * WORTH_OVERRUN, safe) >= (double)space->max_items)
        return space->max_items;
    uint64_t far = (uint64_t)((double)from->items * factor);
    uint64_t near = factor >= 3 ? far / 2 : (from->items + far) / 2;
    return roundest(space->units, near + 1, far, far);
}

struct ll_step ll_step_up(const struct ll_batch_space *space, const struct ll_points *points,
                          const struct ll_point *from, uint64_t no_memory_at)
{
    const struct ll_point *above = ll_points_above(points, from->items, from->group);
    double slope = slope_at(points, from);
    uint64_t end = above ? above->items : no_memory_at, next, reach;
    if (end) {
        next = between(space->units, from->items, end);
        reach = end - 1;
    } else {
        next = reach = stride(space, points, from, slope);
    }
    double rate = ll_point_rate(from), best = best_rate(space, points);
    double gain = rate / best * pow((double)reach / (double)from->items, isnan(slope) ? 1 : slope);
    bool leads = rate >= LL_AS_GOOD * best;
    bool level = above && above->launch_ns <= ll_points_limit(points, space->max_launch_ns) &&
                 ll_point_rate(above) >= LL_AS_GOOD * rate;
    /* Where the rate does not fall, only the peak at the end of a wave can hide in the gap. */
    bool hopeless = level && (next % space->units || gain < WORTH_A_WAVE);
    if (next <= from->items || !(gain >= WORTH_TRYING) || hopeless || (!leads && slope < FILLING))
        return (struct ll_step){0, false};
    return (struct ll_step){next, leads && !level && gain >= WORTH_OVERRUN};
}

uint64_t ll_step_down(const struct ll_batch_space *space, const struct ll_points *points,
                      const struct ll_point *from)
{
    const struct ll_point *below = ll_points_below(points, from->items, from->group);
    if (from->items <= space->min_items)
        return 0;
    if (!below)
        return roundest(space->units, from->items / 3 + 1, from->items * 2 / 3, from->items / 2);
    /* Nothing in the gap is quicker than its lower end, so too few items cannot make the rate. */
    double quickest = fmin((double)below->ns, (double)from->ns);
    uint64_t low =
        ll_more(below->items, (uint64_t)(LL_AS_GOOD * best_rate(space, points) * quickest));
    uint64_t near = (uint64_t)((double)low * NEAR);
    if (near >= from->items)
        return 0;
    /* If the time stays as it is until the device is full, that bound is the answer. */
    if (slope_at(points, below) >= FILLING && near > low)
        return roundest(space->units, low + 1, near, near);
    return between(space->units, low, from->items);
}

uint64_t ll_step_even(const struct ll_batch_space *space, uint64_t items)
{
    return roundest(space->units, ll_more(items * 2 / 3 + 1, space->min_items), items, items);
}
