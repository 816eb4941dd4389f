/* The sizer beside a sweep. The sweep allocates once for each of its evenly spaced batch sizes, and
 * takes the best of three runs in each group. The two winners are then timed afresh, in turns. */
#include "sweep.h"

#include "base/clock.h"
#include "cmd/common/statistics/stats.h"
#include "lib/sizing/space.h"

#include <inttypes.h>
#include <stdio.h>

enum { SIZES = 40, REPEATS = 3, TURNS = 15 };

struct winner {
    uint64_t items;
    uint32_t group;
    double rate;
    int64_t total_ns, run_ns;
};

static int64_t time_run(struct work *work, struct ll_pool *pool, uint64_t items, uint32_t group)
{
    check(ll_pool_reserve(pool, items));
    struct lull_batch batch = ll_pool_batch(pool, items, group);
    int64_t start = ll_now();
    check(work_run(work, &batch, NULL));
    return ll_now() - start;
}

static struct winner sweep(struct work *work, struct ll_pool *pool, uint64_t most)
{
    struct winner best = {.rate = 0};
    uint64_t sizes = ll_fewer(SIZES, most);
    int64_t start = ll_now();
    for (uint64_t size = 1; size <= sizes; size++)
        for (uint32_t group = WORK_MIN_GROUP; group <= work->problem.max_group; group *= 2)
            for (int repeat = 0; repeat < REPEATS; repeat++) {
                uint64_t items = most * size / sizes;
                int64_t ns = time_run(work, pool, items, group);
                double rate = (double)items / ll_seconds(ns);
                best.run_ns += ns;
                if (rate > best.rate)
                    best = (struct winner){items, group, rate, 0, best.run_ns};
            }
    best.total_ns = ll_now() - start;
    return best;
}

static void time_afresh(struct work *work, struct ll_pool *pool, struct winner winners[2])
{
    double ns[2][TURNS];
    for (int turn = 0; turn < TURNS; turn++)
        for (int i = 0; i < 2; i++)
            ns[i][turn] = (double)time_run(work, pool, winners[i].items, winners[i].group);
    for (int i = 0; i < 2; i++)
        winners[i].rate = 1e9 * (double)winners[i].items / ll_median(ns[i], TURNS);
}

void compare_with_sweep(struct work *work)
{
    struct lull_sizer *sizer;
    struct lull_sizer_report report = {.size = sizeof report};
    check(lull_sizer_create(work->device, &work->problem, &sizer));
    check(lull_sizer_describe(sizer, &report));
    const struct lull_batch *batch = lull_sizer_batch(sizer);
    struct winner winners[2] = {{batch->items, batch->group, .total_ns = report.search_ns}};
    lull_sizer_destroy(sizer);

    struct ll_pool pool = work_pool(work);
    winners[1] = sweep(work, &pool, report.most_items);
    time_afresh(work, &pool, winners);
    ll_pool_release(&pool);

    for (int i = 0; i < 2; i++)
        printf("%s: %" PRIu64 " items in groups of %" PRIu32 ", %.0f items/s, found in %.3f s\n",
               i ? "sweep" : "sizer", winners[i].items, winners[i].group, winners[i].rate,
               ll_seconds(winners[i].total_ns));
    printf("%" PRIu64 " items fit; the sizer made %" PRIu32 " runs, of which %" PRIu32
           " failed; the sweep's runs alone took %.3f s\n",
           report.most_items, report.runs, report.failed_runs, ll_seconds(winners[1].run_ns));
    printf("the sizer has %.1f%% of the sweep's speed in %.1f%% of its time\n",
           100 * winners[0].rate / winners[1].rate,
           100 * (double)winners[0].total_ns / (double)winners[1].total_ns);
}
