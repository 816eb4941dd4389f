/* How good a batch the sizer finds, and at what cost, on a simulated device. */
#include "base/hash.h"
#include "cases.h"

TEST(finds_the_best_at_every_item_size_and_with_half_the_card_taken)
{
    for (uint64_t bytes = MIB; bytes <= 16 * GIB; bytes *= 4)
        for (uint64_t taken = 0; taken <= 40 * GIB; taken += 40 * GIB) {
            struct lull_device device = memory_hard(bytes);
            device.taken_bytes = taken;
            struct lull_batch_problem problem = problem_for(&device);
            problem.budget_ns = 60 * LL_S;
            struct outcome got = size(&problem);
            assert_between(share_of_best(&problem, got, (79 * GIB - taken) / bytes), 0.98, 1.01);
            if (bytes >= 256 * MIB)
                assert_between(got.report.runs, 1, 20);
            assert_int_equal(got.report.failed_runs, 0);
            assert_between(device.most_bytes, 1, 79.3 * GIB - taken);
        }
}

TEST(prefers_the_smallest_batch_that_is_as_good_and_frees_the_rest)
{
    struct lull_device device = memory_hard(64 * MIB);
    device.items_per_s /= 4; /* 16 items in the largest group fill the bus */
    struct lull_batch_problem problem = problem_for(&device);
    struct outcome got = size(&problem);
    assert_between(share_of_best(&problem, got, 1200), 0.98, 1);
    assert_between(got.items, 14, 20);
    assert_between(got.held_bytes, got.items * 64 * MIB, got.items * 72 * MIB);
}

TEST(searches_groups_for_a_batch_that_is_no_power_of_two)
{
    for (uint32_t best = 32; best <= 1024; best *= 2)
        for (uint64_t items = 1; items < 5000; items = items * 3 + 2) {
            struct lull_device device = arithmetic();
            device.best_group = best;
            device.group_cost = 1.45; /* 3 times, three doublings away */
            struct lull_batch_problem problem = problem_for(&device);
            problem.max_items = items;
            struct outcome got = size(&problem);
            assert_int_equal(got.items, items);
            assert_int_equal(got.group, best);
        }
}

TEST(uses_less_memory_where_more_is_twice_as_slow)
{
    for (uint64_t slow = 3 * GIB; slow < 78 * GIB; slow += 7 * GIB) {
        struct lull_device device = memory_hard(16 * MIB);
        device.info.max_group = 32;
        device.items_per_s = 0;
        device.slow_bytes = slow;
        struct lull_batch_problem problem = problem_for(&device);
        struct outcome got = size(&problem);
        assert_between(share_of_best(&problem, got, 5000), 0.98, 1.02);
    }
}

TEST(keeps_launches_short_even_where_one_item_is_long)
{
    for (int64_t latency = 20 * LL_US; latency < 45 * LL_MS; latency = latency * 23 / 10) {
        struct lull_device device = arithmetic();
        device.latency_ns = latency;
        struct lull_batch_problem problem = problem_for(&device);
        problem.max_items = 1 << 30;
        problem.max_launch_ns = 45 * LL_MS;
        struct outcome got = size(&problem);
        assert_between(share_of_best(&problem, got, 1 << 30), 0.98, 1);
        assert_between(got.report.launch_ns, 1, 45 * LL_MS);
        assert_between(device.longest_ns, 1, 90 * LL_MS);
        assert_false(got.report.over_limit);
    }
}

TEST(fills_the_device_and_says_so_when_no_launch_is_short_enough)
{
    struct lull_device device = arithmetic();
    device.latency_ns = 60 * LL_MS;
    struct lull_batch_problem problem = problem_for(&device);
    problem.max_launch_ns = 45 * LL_MS;
    struct outcome got = size(&problem);
    assert_true(got.report.over_limit);
    assert_int_equal(got.items, 132 * 2048);
}

TEST(steps_back_from_a_first_batch_that_is_too_long)
{
    struct lull_device device = arithmetic();
    device.latency_ns = 10 * LL_MS;
    struct lull_batch_problem problem = problem_for(&device);
    problem.max_launch_ns = 45 * LL_MS;
    problem.first_items = 1 << 24;
    struct outcome got = size(&problem);
    assert_false(got.report.over_limit);
    assert_between(share_of_best(&problem, got, 1 << 24), 0.98, 1);
}

TEST(fills_the_device_in_few_runs_when_each_is_past_the_budget)
{
    struct lull_device device = memory_hard(4 * GIB);
    device.latency_ns *= 20;
    struct lull_batch_problem problem = problem_for(&device);
    struct outcome got = size(&problem);
    assert_int_equal(got.items, 19);
    assert_between(got.report.runs, 1, 3);
    assert_true(got.report.cut_short);

    problem.first_items = 132;
    device.allocations = 0;
    got = size(&problem);
    assert_int_equal(got.items, 19);
    assert_int_equal(got.report.runs, 1);
    assert_int_equal(device.allocations, 1);
}

TEST(counts_past_32_bits)
{
    struct lull_device device = arithmetic();
    device.latency_ns = 0.01;
    struct lull_batch_problem problem = problem_for(&device);
    struct outcome got = size(&problem);
    assert_true(got.items > UINT64_C(1) << 40);
}

TEST(is_not_misled_by_one_delay)
{
    for (unsigned run = 1; run < 30; run++) {
        struct lull_device device = arithmetic();
        device.latency_ns = 5 * LL_MS;
        device.delayed_run = run;
        struct lull_batch_problem problem = problem_for(&device);
        problem.max_launch_ns = 45 * LL_MS;
        assert_between(share_of_best(&problem, size(&problem), 1 << 24), 0.98, 1);
    }
}

static uint64_t draw(uint64_t *seed, uint64_t low, uint64_t high)
{
    return low + ll_hash(ll_hash(++*seed, 0), 0) % (high - low + 1);
}

TEST(does_well_on_random_noisy_devices)
{
    enum { DEVICES = 300 };
    double sum = 0;
    uint64_t seed = 0;
    for (int i = 0; i < DEVICES; i++) {
        struct lull_device device = memory_hard(MIB << draw(&seed, 2, 11));
        device.info.units = draw(&seed, 4, 150);
        device.threads_per_unit = 1024 + 256 * draw(&seed, 0, 4);
        device.taken_bytes = draw(&seed, 0, 70) * GIB;
        device.items_per_s *= draw(&seed, 1, 20) / 10.0;
        device.best_group = 32 << draw(&seed, 0, 5);
        device.group_cost = 1 + draw(&seed, 0, 20) / 100.0;
        device.noise = 0.01;
        struct lull_batch_problem problem = problem_for(&device);
        problem.budget_ns = 60 * LL_S;
        struct outcome got = size(&problem);
        double share = share_of_best(&problem, got, got.report.most_items);
        sum += share;
    }
    assert_between(sum / DEVICES, 0.99, 1);
}

TEST(multiplies_a_short_batch_within_the_limits)
{
    struct lull_device device = arithmetic();
    device.latency_ns = LL_MS;
    struct lull_batch_problem problem = problem_for(&device);
    problem.max_items = 1 << 30;
    struct outcome plain = size(&problem);
    int64_t once = plain.report.launch_ns;

    problem.min_launch_ns = 10 * once + 1;
    struct outcome got = size(&problem);
    assert_int_equal(got.items, 11 * plain.items);
    assert_between(got.report.launch_ns, 10 * once + 1, 11 * once);
    problem.max_launch_ns = problem.min_launch_ns;
    assert_between(size(&problem).report.launch_ns, 9 * once, problem.max_launch_ns);
    problem.max_items = 3 * plain.items;
    assert_between(size(&problem).items, 2 * plain.items, problem.max_items);
    problem.fixed_items = 1000;
    assert_int_equal(size(&problem).items, 1000);
    problem.min_launch_ns = -1;
    assert_refused(&problem, EINVAL, "negative");
}

static int whole_waves(void *context, const struct lull_batch *batch, int64_t *longest_ns)
{
    const struct lull_device *device = context;
    uint64_t wave = (uint64_t)device->info.units * device->threads_per_unit;
    struct lull_batch rounded = *batch;
    rounded.items = ll_more(batch->items / wave, 1) * wave;
    return simulated_work(context, &rounded, longest_ns);
}

TEST(multiplies_a_batch_that_looks_fast_because_the_work_rounds_it_down)
{
    struct lull_device device = arithmetic();
    device.latency_ns = LL_MS;
    struct lull_batch_problem problem = problem_for(&device);
    problem.run = whole_waves;
    problem.max_items = 1 << 30;
    problem.first_items = 2 * device.info.units * device.threads_per_unit - 1;
    problem.min_launch_ns = 20 * LL_MS;
    assert_between(size(&problem).report.launch_ns, 20 * LL_MS, 40 * LL_MS);
}

TEST(does_not_multiply_a_batch_that_holds_memory)
{
    struct lull_device device = memory_hard(MIB);
    struct lull_batch_problem problem = problem_for(&device);
    uint64_t items = size(&problem).items;
    problem.min_launch_ns = 10 * LL_S;
    assert_int_equal(size(&problem).items, items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_best_at_every_item_size_and_with_half_the_card_taken),
        cmocka_unit_test(prefers_the_smallest_batch_that_is_as_good_and_frees_the_rest),
        cmocka_unit_test(searches_groups_for_a_batch_that_is_no_power_of_two),
        cmocka_unit_test(uses_less_memory_where_more_is_twice_as_slow),
        cmocka_unit_test(keeps_launches_short_even_where_one_item_is_long),
        cmocka_unit_test(fills_the_device_and_says_so_when_no_launch_is_short_enough),
        cmocka_unit_test(steps_back_from_a_first_batch_that_is_too_long),
        cmocka_unit_test(fills_the_device_in_few_runs_when_each_is_past_the_budget),
        cmocka_unit_test(multiplies_a_short_batch_within_the_limits),
        cmocka_unit_test(multiplies_a_batch_that_looks_fast_because_the_work_rounds_it_down),
        cmocka_unit_test(does_not_multiply_a_batch_that_holds_memory),
        cmocka_unit_test(counts_past_32_bits),
        cmocka_unit_test(is_not_misled_by_one_delay),
        cmocka_unit_test(does_well_on_random_noisy_devices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
