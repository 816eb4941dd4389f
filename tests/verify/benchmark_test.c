/* The verified benchmark, on honest and dishonest work in simulated time. */
#include "base/clock.h"
#include "sizing/simulated_clock.h"
#include "unit.h"

#include <errno.h>
#include <lull/verify.h>
#include <stdbool.h>

/* Does items `first` to `end` - 1 but for a hole, at one a nanosecond. */
struct work {
    uint64_t first, end, hole, hole_end, computed, stray;
    bool stops_early;
    int error;
    int64_t plant_ns;
    uint64_t places[LULL_MAX_ANSWERS];
    size_t count;
};

static struct lull_benchmark_result result;

static int plant(void *context, const uint64_t *places, size_t count)
{
    struct work *work = context;
    memcpy(work->places, places, count * sizeof *places);
    work->count = count;
    simulated_ns += work->plant_ns;
    return 0;
}

static int search(void *context, struct lull_trial *trial)
{
    struct work *work = context;
    for (size_t i = 0; i < work->count; i++) {
        uint64_t at = work->places[i];
        if (at >= work->first && at < work->end && (at < work->hole || at >= work->hole_end))
            lull_trial_found(trial, at);
    }
    if (work->stray)
        lull_trial_found(trial, work->stray);
    if (work->computed)
        lull_trial_computed(trial, work->computed);
    simulated_ns += work->stops_early ? work->places[0] : work->end - work->first;
    return work->error;
}

static struct lull_benchmark claim(struct work *work, uint64_t items)
{
    result = (struct lull_benchmark_result){.size = sizeof result, .items_per_s = -1};
    return (struct lull_benchmark){
        sizeof(struct lull_benchmark), plant, search, work, items, .seed = 1};
}

static void assert_caught(struct work work, uint64_t items, const char *reason)
{
    for (uint32_t answers = 1; answers <= (work.stops_early ? 1 : LULL_MAX_ANSWERS); answers *= 8) {
        struct lull_benchmark benchmark = claim(&work, items);
        benchmark.answers = answers;
        assert_int_equal(lull_benchmark_run(&benchmark, &result), -EBADMSG);
        assert_mentions(lull_error(), reason);
        assert_true(result.items_per_s == 0);
    }
}

TEST(counts_useful_items_past_32_bits_without_padding_or_planting)
{
    uint64_t items = (UINT64_C(1) << 33) + 5;
    struct work work = {.end = items, .computed = items + 27, .plant_ns = 9 * LL_S};
    struct lull_benchmark benchmark = claim(&work, items);
    assert_int_equal(lull_benchmark_run(&benchmark, &result), 0);
    assert_between(result.items_per_s, 0.9999e9, 1.0001e9);
    assert_int_equal(result.items, 3 * items);
    assert_int_equal(result.padding, 3 * 27);
    assert_int_equal(result.answers, 4);
}

TEST(catches_work_that_does_not_do_what_it_counts)
{
    const uint64_t n = 1000000, wide = UINT64_C(1) << 32;
    assert_caught((struct work){.end = n}, 32 * n, "missed the answer");
    assert_caught((struct work){.end = n - 1}, n, "999999 of 1000000, the last");
    assert_caught((struct work){.first = 1, .end = n}, n, "the first");
    assert_caught((struct work){.end = wide}, wide + 1, "4294967296 of 4294967297");
    assert_caught((struct work){.end = n, .hole = n / 2, .hole_end = n / 2 + n / 50}, n, "missed");
    assert_caught((struct work){.end = n, .stray = n}, n, "where none was");
    assert_caught((struct work){.end = n, .computed = n / 32}, n, "computed 31250 items");
    assert_caught((struct work){.end = n, .stops_early = true}, n, "ends far sooner");
}

TEST(warns_of_a_rate_past_the_device)
{
    struct lull_device_info device = {sizeof device, .units = 1, .clock_khz = 1000000,
                                      .memory_bytes_per_s = 8 * LL_S};
    struct work work = {.end = 1000000};
    struct lull_benchmark benchmark = claim(&work, work.end);
    benchmark.device = &device;
    benchmark.bytes_per_item = 4;
    assert_int_equal(lull_benchmark_run(&benchmark, &result), 0);
    assert_string_equal(result.warning, "");
    benchmark.bytes_per_item = 16;
    assert_int_equal(lull_benchmark_run(&benchmark, &result), 0);
    assert_mentions(result.warning, "memory");
    benchmark.operations_per_item = 1000;
    assert_int_equal(lull_benchmark_run(&benchmark, &result), 0);
    assert_mentions(result.warning, "arithmetic");
}

TEST(ends_in_time_with_one_item_and_slow_planting)
{
    struct work work = {.end = 1, .plant_ns = LL_MS};
    struct lull_benchmark benchmark = claim(&work, 1);
    benchmark.answers = LULL_MAX_ANSWERS;
    int64_t start = simulated_ns;
    assert_int_equal(lull_benchmark_run(&benchmark, &result), 0);
    assert_between(simulated_ns - start, LL_S, 5 * LL_S);
}

static int misuse_the_library(void *context, struct lull_trial *trial)
{
    (void)context, (void)trial;
    return lull_benchmark_run(NULL, NULL);
}

TEST(returns_errors)
{
    struct work work = {.end = 10, .error = -ENOMEM};
    struct lull_benchmark benchmark = claim(&work, 10);
    assert_int_equal(lull_benchmark_run(&benchmark, &result), -ENOMEM);
    assert_mentions(lull_error(), strerror(ENOMEM));
    benchmark.work = misuse_the_library;
    assert_int_equal(lull_benchmark_run(&benchmark, &result), -EINVAL);
    assert_mentions(lull_error(), "work function failed: set lull_benchmark_result.size");
    benchmark.items = 0;
    assert_int_equal(lull_benchmark_run(&benchmark, &result), -EINVAL);
    assert_int_equal(lull_benchmark_run(NULL, &result), -EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_useful_items_past_32_bits_without_padding_or_planting),
        cmocka_unit_test(catches_work_that_does_not_do_what_it_counts),
        cmocka_unit_test(warns_of_a_rate_past_the_device),
        cmocka_unit_test(ends_in_time_with_one_item_and_slow_planting),
        cmocka_unit_test(returns_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
