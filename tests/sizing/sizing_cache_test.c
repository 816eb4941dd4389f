/* The sizer's use of earlier results, on a simulated device. */
#include "cache/scratch_cache.h"
#include "cases.h"

static struct lull_batch_problem cached_problem(struct lull_device *device)
{
    struct lull_batch_problem problem = problem_for(device);
    problem.problem = "t=3";
    problem.budget_ns = 60 * LL_S;
    return problem;
}

TEST(a_warm_start_takes_one_run_and_one_allocation)
{
    struct lull_device device = memory_hard(GIB);
    struct lull_batch_problem problem = cached_problem(&device);
    struct outcome cold = size(&problem);
    device.allocations = 0;
    struct outcome warm = size(&problem);
    assert_int_equal(cold.report.origin, LULL_SIZER_SEARCHED);
    assert_int_equal(warm.report.origin, LULL_SIZER_CACHED);
    assert_int_equal(warm.items, cold.items);
    assert_int_equal(warm.group, cold.group);
    assert_int_equal(warm.report.runs, 1);
    assert_int_equal(device.allocations, 1);
}

TEST(another_driver_kernel_or_problem_searches_anew)
{
    struct lull_device device = memory_hard(GIB);
    struct lull_kernel kernel = {{.identity = 1}};
    struct lull_batch_problem problem = cached_problem(&device);
    problem.kernel = &kernel;
    size(&problem);
    device.info.driver[0] = '2';
    assert_int_equal(size(&problem).report.origin, LULL_SIZER_SEARCHED);
    kernel.info.identity = 2;
    assert_int_equal(size(&problem).report.origin, LULL_SIZER_SEARCHED);
    problem.problem = "t=4";
    assert_int_equal(size(&problem).report.origin, LULL_SIZER_SEARCHED);
    problem.problem = NULL;
    size(&problem);
    assert_int_equal(size(&problem).report.origin, LULL_SIZER_SEARCHED);
}

TEST(a_result_that_no_longer_holds_is_replaced_but_one_delay_is_forgiven)
{
    struct lull_device device = memory_hard(GIB);
    struct lull_batch_problem problem = cached_problem(&device);
    assert_int_equal(size(&problem).group, 1024);
    device.delayed_run = device.runs + 1;
    assert_int_equal(size(&problem).report.origin, LULL_SIZER_CACHED);
    device.best_group = 128;
    device.group_cost = 3;
    struct outcome got = size(&problem);
    assert_int_equal(got.report.origin, LULL_SIZER_SEARCHED);
    assert_int_equal(got.group, 128);
    assert_int_equal(size(&problem).report.origin, LULL_SIZER_CACHED);
}

TEST(follows_the_free_memory_down_and_up_but_not_its_wobble)
{
    struct lull_device device = memory_hard(64 * MIB);
    device.info.max_group = 32;
    struct lull_batch_problem problem = cached_problem(&device);
    uint64_t whole = size(&problem).items;
    device.taken_bytes = 128 * MIB;
    struct outcome got = size(&problem);
    assert_int_equal(got.report.origin, LULL_SIZER_CACHED);
    assert_int_equal(got.items, whole - 2);
    device.taken_bytes = 40 * GIB;
    assert_int_equal(size(&problem).items, whole - 40 * 16);
    device.taken_bytes = 0;
    assert_int_equal(size(&problem).items, whole);
    device.hidden_bytes = 40 * GIB;
    assert_between(size(&problem).items, 0.98 * 40 * 16, 40 * 16);
}

TEST(an_interrupted_search_resumes)
{
    struct lull_device device = memory_hard(GIB);
    struct lull_batch_problem problem = cached_problem(&device);
    struct outcome whole = size(&problem);
    problem.problem = "interrupted";
    device.cancelled_run = device.runs + whole.report.runs - 1;
    assert_refused(&problem, ECANCELED, "the work failed");
    struct outcome rest = size(&problem);
    assert_int_equal(rest.report.origin, LULL_SIZER_RESUMED);
    assert_int_equal(rest.items, whole.items);
    assert_int_equal(rest.group, whole.group);
    assert_between(rest.report.runs, 2, whole.report.runs / 2.0);
}

TEST(opens_a_record_of_version_1)
{
    struct lull_device device = memory_hard(GIB);
    struct lull_batch_problem problem = cached_problem(&device);
    restore_records(VERSION_1);
    struct outcome got = size(&problem);
    assert_int_equal(got.report.origin, LULL_SIZER_CACHED);
    assert_int_equal(got.report.runs, 1);
    assert_int_equal(got.group, 1024);
}

TEST(works_without_a_cache)
{
    struct lull_device device = memory_hard(GIB);
    struct lull_batch_problem problem = cached_problem(&device);
    setenv("LULL_CACHE", "/dev/null/none", 1);
    size(&problem);
    assert_int_equal(size(&problem).report.origin, LULL_SIZER_SEARCHED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CACHE_TEST(a_warm_start_takes_one_run_and_one_allocation),
        CACHE_TEST(another_driver_kernel_or_problem_searches_anew),
        CACHE_TEST(a_result_that_no_longer_holds_is_replaced_but_one_delay_is_forgiven),
        CACHE_TEST(follows_the_free_memory_down_and_up_but_not_its_wobble),
        CACHE_TEST(an_interrupted_search_resumes),
        CACHE_TEST(opens_a_record_of_version_1),
        CACHE_TEST(works_without_a_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
