/* Measures batch sizing and the verified benchmark on a real device. */
#include "base/clock.h"
#include "base/text.h"
#include "sweep.h"

#include <inttypes.h>
#include <lull/verify.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: sizing-bench DEVICE MODE MIB [SECONDS]\n"
    "MIB is an item's size, a multiple of 4. The modes:\n"
    "  sweep   the sizer beside a sweep\n"
    "  start   the time from an open device to a proved batch, through the caches\n"
    "  verify  the verified benchmark beside a real run of SECONDS (10)\n"
    "  hold    takes half the free memory, says so, and keeps it until the input ends\n";

struct checked {
    struct work *work;
    const struct lull_batch *batch;
};

static int plant(void *context, const uint64_t *places, size_t count)
{
    (void)count;
    struct checked *checked = context;
    return work_plant(checked->work, checked->batch, places[0]);
}

static int find(void *context, struct lull_trial *trial)
{
    struct checked *checked = context;
    int status = work_run(checked->work, checked->batch, NULL);
    if (*checked->work->found != UINT64_MAX)
        lull_trial_found(trial, *checked->work->found);
    return status;
}

static void compare_with_real_run(struct work *work, int64_t seconds)
{
    struct lull_sizer *sizer;
    check(lull_sizer_create(work->device, &work->problem, &sizer));
    struct checked checked = {work, lull_sizer_batch(sizer)};
    struct lull_benchmark benchmark = {sizeof benchmark,
                                       plant,
                                       find,
                                       &checked,
                                       checked.batch->items,
                                       .device = &work->info,
                                       .bytes_per_item = 2.0 * WORK_TOUCHED_BYTES};
    struct lull_benchmark_result result = {.size = sizeof result};
    check(lull_benchmark_run(&benchmark, &result));
    printf("benchmark: %.0f items/s, %" PRIu64 " answers found, ceiling %.0f items/s %s\n",
           result.items_per_s, result.answers, result.ceiling_per_s, result.warning);

    uint64_t items = 0;
    int64_t start = ll_now();
    for (; ll_now() - start < seconds * LL_S; items += checked.batch->items)
        check(work_run(work, checked.batch, NULL));
    double rate = (double)items / ll_seconds(ll_now() - start);
    printf("real run of %" PRId64 " s: %.0f items/s; the benchmark is off by %+.2f%%\n", seconds,
           rate, 100 * (result.items_per_s / rate - 1));
    lull_sizer_destroy(sizer);
}

static void time_start(struct work *work, int64_t opened)
{
    struct lull_sizer *sizer;
    struct lull_sizer_report report = {.size = sizeof report};
    work->problem.problem = "sizing-bench";
    check(lull_sizer_create(work->device, &work->problem, &sizer));
    int64_t ready = ll_now();
    check(lull_sizer_describe(sizer, &report));
    printf("%s start: %.3f s, of which sizing %.3f s, for %" PRIu64 " items\n",
           report.origin == LULL_SIZER_CACHED ? "warm" : "cold", ll_seconds(ready - opened),
           ll_seconds(report.search_ns), lull_sizer_batch(sizer)->items);
    lull_sizer_destroy(sizer);
}

static void hold_half(struct work *work)
{
    uint64_t bytes;
    struct ll_pool pool = work_pool(work);
    check(lull_device_free_bytes(work->device, &bytes));
    check(ll_pool_reserve(&pool, bytes / 2 / pool.item_bytes));
    printf("holding %" PRIu64 " MiB\n", pool.items * pool.item_bytes >> 20);
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    ll_pool_release(&pool);
}

static bool run_mode(struct work *work, const char *mode, int64_t opened, int64_t seconds)
{
    if (!strcmp(mode, "sweep"))
        compare_with_sweep(work);
    else if (!strcmp(mode, "start"))
        time_start(work, opened);
    else if (!strcmp(mode, "verify"))
        compare_with_real_run(work, seconds);
    else if (!strcmp(mode, "hold"))
        hold_half(work);
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    int64_t mib, seconds = 10;
    if (argc < 4 || argc > 5 || !ll_parse_integer(argv[3], 4, 1 << 20, &mib) || mib % 4 ||
        (argc == 5 && !ll_parse_integer(argv[4], 1, 3600, &seconds))) {
        fputs(usage, stderr);
        return 2;
    }
    struct lull_device *device;
    struct work work;
    check(lull_device_open(argv[1], &device));
    int64_t opened = ll_now();
    work_open(&work, device, (uint64_t)mib << 20);
    bool known = run_mode(&work, argv[2], opened, seconds);
    if (known)
        printf("  (%s, %s, %" PRId64 " MiB an item)\n", work.info.id, work.info.name, mib);
    else
        fputs(usage, stderr);
    work_close(&work);
    lull_device_close(device);
    return known ? 0 : 2;
}
