/* The sizer under faults of memory, limits and fixed sizes, on a simulated device. */
#include "cases.h"

/* Its rate grows with every item that fits. */
static struct lull_device hungry(void)
{
    struct lull_device device = memory_hard(64 * MIB);
    device.info.max_group = 64;
    device.items_per_s = 0;
    return device;
}

TEST(stays_just_under_a_size_that_allocates_but_cannot_launch)
{
    struct lull_device device = hungry();
    device.launch_bytes = 3 * GIB;
    struct lull_batch_problem problem = problem_for(&device);
    struct outcome got = size(&problem);
    assert_between(got.items, 0.98 * 77 * 16, 77 * 16); /* and not half the memory */
    assert_true(got.report.failed_runs > 0);
}

TEST(finds_what_is_left_when_the_driver_hides_other_users)
{
    struct lull_device device = hungry();
    device.hidden_bytes = 50 * GIB;
    struct lull_batch_problem problem = problem_for(&device);
    problem.first_items = 5000;
    struct outcome got = size(&problem);
    assert_between(got.items, 0.98 * 30 * 16, 30 * 16);
    assert_int_equal(got.report.failed_runs, 0);
}

TEST(never_asks_a_spilling_driver_for_more_than_is_free)
{
    struct lull_device device = hungry();
    device.spills = true;
    device.taken_bytes = 30 * GIB;
    struct lull_batch_problem problem = problem_for(&device);
    problem.leave_bytes = 10 * GIB;
    assert_int_equal(size(&problem).items, 40 * 16);
    assert_int_equal(device.most_bytes, 40 * GIB);
}

TEST(backs_off_from_spilling_that_nothing_reports)
{
    struct lull_device device = hungry();
    device.spills = true;
    device.hidden_bytes = 30 * GIB;
    struct lull_batch_problem problem = problem_for(&device);
    problem.budget_ns = 20 * LL_S;
    struct outcome got = size(&problem);
    assert_between(got.items, 0.98 * 50 * 16, 50 * 16);
    assert_between(got.held_bytes, 1, 50 * GIB);
}

TEST(uses_several_buffers_up_to_the_callers_limit)
{
    struct lull_device device = hungry();
    device.info.max_buffer_bytes = 20 * GIB + MIB;
    struct lull_batch_problem problem = problem_for(&device);
    struct outcome got = size(&problem);
    assert_int_equal(got.buffers, 4);
    assert_between(got.items, 79 * 16, 80 * 16);
    problem.max_buffers = 2;
    assert_int_equal(size(&problem).items, 40 * 16);
}

TEST(runs_a_batch_of_16_whatever_a_helper_kernel_refuses)
{
    struct lull_device device = memory_hard(4 * GIB);
    device.taken_bytes = 15 * GIB;
    device.largest_group = 64;
    device.least_items = 8;
    struct lull_batch_problem problem = problem_for(&device);
    struct outcome got = size(&problem);
    assert_int_equal(got.items, 16);
    assert_int_equal(got.group, 64);
    device.least_items = 32;
    assert_refused(&problem, EINVAL, "the helper kernel cannot run");
}

TEST(refuses_an_item_that_does_not_fit_and_takes_one_that_barely_does)
{
    struct lull_device device = memory_hard(4 * GIB);
    struct lull_batch_problem problem = problem_for(&device);
    device.taken_bytes = 76 * GIB;
    assert_int_equal(size(&problem).items, 1);
    device.hidden_bytes = MIB;
    assert_refused(&problem, ENOMEM, "no memory for a batch of 1");
    device.taken_bytes = 77 * GIB;
    assert_refused(&problem, ENOMEM, "needs 4096.0 MiB, but Simulated has 3072.0 MiB free");
    device.taken_bytes = 0;
    device.info.max_buffer_bytes = 2 * GIB;
    assert_refused(&problem, ENOMEM, "limits to 2048.0 MiB");
}

TEST(fixed_sizes_win)
{
    struct lull_device device = memory_hard(64 * MIB);
    struct lull_batch_problem problem = problem_for(&device);
    problem.fixed_items = 7;
    problem.max_launch_ns = LL_US;
    struct outcome got = size(&problem);
    assert_int_equal(got.items, 7);
    assert_int_equal(got.group, 1024);
    assert_true(got.report.over_limit);

    problem.fixed_items = 80 * 16;
    problem.fixed_group = 96;
    got = size(&problem);
    assert_int_equal(got.items, 80 * 16);
    assert_int_equal(got.group, 96);
    assert_int_equal(got.report.runs, 1);
}

TEST(fixed_sizes_are_refused_with_the_reason)
{
    struct lull_device device = memory_hard(64 * MIB);
    struct lull_kernel kernel = {{.max_group = 512}};
    struct lull_batch_problem problem = problem_for(&device);
    problem.kernel = &kernel;
    problem.fixed_group = 1024;
    assert_refused(&problem, EINVAL, "1024 is past this kernel's limit of 512");
    problem.fixed_group = 48;
    problem.min_group = 32;
    assert_refused(&problem, EINVAL, "multiple of 32");
    problem.fixed_group = 0;
    problem.fixed_items = 2000;
    assert_refused(&problem, ENOMEM, "a batch of 2000 needs 128000.0 MiB");
    problem.fixed_items = UINT64_MAX;
    assert_refused(&problem, EINVAL, "past this work's limit");
    problem.fixed_items = 1200;
    device.launch_bytes = 10 * GIB;
    assert_refused(&problem, ENOMEM, "out of resources at the launch");
}

TEST(shrinks_and_goes_on_when_memory_is_lost)
{
    struct lull_device device = hungry();
    struct lull_batch_problem problem = problem_for(&device);
    struct lull_sizer *sizer;
    assert_int_equal(lull_sizer_create(&device, &problem, &sizer), 0);
    for (uint64_t left = 60; left >= 3; left /= 2) {
        uint64_t *thief = left % 2 ? &device.hidden_bytes : &device.taken_bytes;
        *thief += (80 - left) * GIB - device.hidden_bytes - device.taken_bytes;
        assert_int_equal(simulated_work(&device, lull_sizer_batch(sizer), NULL), -ENOMEM);
        assert_int_equal(lull_sizer_shrink(sizer), 0);
        assert_int_equal(simulated_work(&device, lull_sizer_batch(sizer), NULL), 0);
        assert_between(lull_sizer_batch(sizer)->items, 0.95 * left * 16, left * 16);
    }
    device.hidden_bytes += 3 * GIB;
    assert_int_equal(lull_sizer_shrink(sizer), -ENOMEM);
    assert_int_equal(lull_sizer_batch(sizer)->items, 0);
    lull_sizer_destroy(sizer);
}

TEST(does_not_shrink_a_fixed_batch)
{
    struct lull_device device = hungry();
    struct lull_batch_problem problem = problem_for(&device);
    problem.fixed_items = 100;
    struct lull_sizer *sizer;
    assert_int_equal(lull_sizer_create(&device, &problem, &sizer), 0);
    assert_int_equal(lull_sizer_shrink(sizer), -ENOMEM);
    assert_mentions(lull_error(), "fixed batch of 100");
    assert_int_equal(lull_sizer_batch(sizer)->items, 100);
    lull_sizer_destroy(sizer);
}

TEST(takes_structs_of_other_releases_and_refuses_bad_ones)
{
    struct lull_device device = arithmetic();
    struct lull_batch_problem problem = problem_for(&device);
    problem.budget_ns = -1;
    assert_refused(&problem, EINVAL, "negative");
    problem.size = offsetof(struct lull_batch_problem, budget_ns);
    assert_true(size(&problem).items > 1);
    problem.run = NULL;
    assert_refused(&problem, EINVAL, "a function to run");
    problem.size = 0;
    assert_refused(&problem, EINVAL, "set lull_batch_problem.size");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stays_just_under_a_size_that_allocates_but_cannot_launch),
        cmocka_unit_test(finds_what_is_left_when_the_driver_hides_other_users),
        cmocka_unit_test(never_asks_a_spilling_driver_for_more_than_is_free),
        cmocka_unit_test(backs_off_from_spilling_that_nothing_reports),
        cmocka_unit_test(uses_several_buffers_up_to_the_callers_limit),
        cmocka_unit_test(runs_a_batch_of_16_whatever_a_helper_kernel_refuses),
        cmocka_unit_test(refuses_an_item_that_does_not_fit_and_takes_one_that_barely_does),
        cmocka_unit_test(fixed_sizes_win),
        cmocka_unit_test(fixed_sizes_are_refused_with_the_reason),
        cmocka_unit_test(shrinks_and_goes_on_when_memory_is_lost),
        cmocka_unit_test(does_not_shrink_a_fixed_batch),
        cmocka_unit_test(takes_structs_of_other_releases_and_refuses_bad_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
