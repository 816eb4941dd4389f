/* The verified benchmark: a series of trials, their rate, and whether that rate is possible. */
#include "base/clock.h"
#include "base/hash.h"
#include "base/sized.h"
#include "lib/verify/trial.h"

#include <stdbool.h>
#include <stdio.h>

enum {
    DEFAULT_CALLS = 3,
    /* Twice what the widest multiprocessors issue in a cycle, so that a boost clock fits too. */
    OPERATIONS_PER_CYCLE = 256,
    PATIENCE = 4,
    EARLY_STOP_RATIO = 4,
    EARLY_STOP_CHECKS = 5,
};

struct series {
    struct lull_benchmark benchmark;
    struct lull_device_info device;
    struct lull_benchmark_result result;
    uint64_t random;
};

static int read_benchmark(struct series *series, const struct lull_benchmark *given)
{
    struct lull_benchmark *b = &series->benchmark;
    int status = ll_sized_read(b, sizeof *b, given, "lull_benchmark");
    if (!status && b->device)
        status =
            ll_sized_read(&series->device, sizeof series->device, b->device, "lull_device_info");
    if (status)
        return status;
    if (!b->plant || !b->work || !b->items)
        return ll_fail(EINVAL, "lull_benchmark needs plant, work and at least one item");
    if (b->answers > LULL_MAX_ANSWERS)
        return ll_fail(EINVAL, "lull_benchmark.answers is at most %d", LULL_MAX_ANSWERS);
    if (b->duration_ns < 0)
        return ll_fail(EINVAL, "lull_benchmark.duration_ns cannot be negative");
    b->answers = b->answers ? b->answers : 1;
    b->min_calls = b->min_calls ? ll_max(b->min_calls, 2) : DEFAULT_CALLS;
    b->duration_ns = b->duration_ns ? b->duration_ns : LL_S;
    series->random = ll_hash(b->seed ? b->seed : (uint64_t)ll_now(), 0);
    return 0;
}

static int run_trial(struct series *series, unsigned ends, struct ll_trial_outcome *outcome)
{
    int status = ll_trial_run(&series->benchmark, ends, &series->random, outcome);
    series->result.answers += status ? 0 : outcome->answers;
    return status;
}

static int count_trial(struct series *series, unsigned ends, int64_t *ns)
{
    struct lull_benchmark_result *result = &series->result;
    struct ll_trial_outcome outcome;
    int status = run_trial(series, ends, &outcome);
    if (status)
        return status;
    if (__builtin_add_overflow(result->items, series->benchmark.items, &result->items) ||
        __builtin_add_overflow(result->padding, outcome.padding, &result->padding))
        return ll_fail(EOVERFLOW, "the benchmark's count of items is past 64 bits");
    result->calls++;
    result->work_ns += *ns = outcome.ns;
    return 0;
}

/* Work that returns at its only answer finds each one, yet does half of what it counts. A delay
 * looks the same in one pair of calls, so it takes several pairs in a row to fail. */
static int refuse_early_stop(struct series *series, int64_t first_ns, int64_t last_ns)
{
    struct ll_trial_outcome first = {.ns = first_ns}, last = {.ns = last_ns};
    for (int check = 0; first.ns * EARLY_STOP_RATIO < last.ns; check++) {
        if (check == EARLY_STOP_CHECKS)
            return ll_fail(EBADMSG, "the work ends far sooner with its answer at the first item "
                                    "than at the last: it does not do all that it counts");
        int status = run_trial(series, LL_FIRST_ITEM, &first);
        if (!status)
            status = run_trial(series, LL_LAST_ITEM, &last);
        if (status)
            return status;
    }
    return 0;
}

/* Planting may take far longer than the work, so the whole time is bounded too. */
static bool wants_more(const struct series *series, int64_t start)
{
    const struct lull_benchmark *b = &series->benchmark;
    return series->result.calls < b->min_calls || (series->result.work_ns < b->duration_ns &&
                                                   (ll_now() - start) / PATIENCE < b->duration_ns);
}

static int run_series(struct series *series)
{
    const struct lull_benchmark *b = &series->benchmark;
    bool single = b->answers == 1;
    /* With several answers the last item is always one, so that stopping early gains nothing. */
    unsigned always = single ? LL_NO_END : LL_LAST_ITEM;
    struct ll_trial_outcome warm_up;
    int64_t first_ns, last_ns, ns, start = ll_now();
    int status = run_trial(series, always, &warm_up);
    if (!status)
        status = count_trial(series, LL_LAST_ITEM, &last_ns);
    if (!status)
        status = count_trial(series, LL_FIRST_ITEM | always, &first_ns);
    if (!status && single)
        status = refuse_early_stop(series, first_ns, last_ns);
    while (!status && wants_more(series, start))
        status = count_trial(series, always, &ns);
    return status;
}

static void apply_ceiling(struct lull_benchmark_result *result, double supply, double demand,
                          const char *what)
{
    if (supply <= 0 || !(demand > 0))
        return;
    double ceiling = supply / demand;
    if (result->ceiling_per_s && result->ceiling_per_s <= ceiling)
        return;
    result->ceiling_per_s = ceiling;
    if (result->items_per_s > ceiling)
        snprintf(result->warning, sizeof result->warning,
                 "%.3g items a second is past the %.3g that the device's %s could do",
                 result->items_per_s, ceiling, what);
}

static void conclude(struct series *series)
{
    const struct lull_device_info *device = &series->device;
    struct lull_benchmark_result *result = &series->result;
    result->items_per_s = (double)result->items / ll_seconds(result->work_ns);
    apply_ceiling(result, (double)device->memory_bytes_per_s, series->benchmark.bytes_per_item,
                  "memory");
    apply_ceiling(result, 1e3 * device->clock_khz * device->units * OPERATIONS_PER_CYCLE,
                  series->benchmark.operations_per_item, "arithmetic");
}

int lull_benchmark_run(const struct lull_benchmark *benchmark, struct lull_benchmark_result *result)
{
    struct series series = {.random = 0};
    int status = ll_sized_write(result, &series.result, sizeof *result, "lull_benchmark_result");
    if (!status)
        status = read_benchmark(&series, benchmark);
    if (!status)
        status = run_series(&series);
    if (status)
        return status;
    conclude(&series);
    return ll_sized_write(result, &series.result, sizeof *result, "lull_benchmark_result");
}
