/* The policy for loops around sched_yield, in simulated time. */
#include "unit.h"

#include "engine/policy/yielder.h"

static const struct ll_rules usual = {
    .budget = 0.005, .max_sleep = LL_FOREVER, .max_nap = LL_FOREVER};

struct wait {
    int64_t delay, slept;
    int naps;
};

/* For work that rings no socket, and so is seen only when a nap ends. */
static struct wait wait_for(const struct ll_rules *rules, int64_t length)
{
    struct wait wait = {0};
    int64_t now = 0;
    while (now < length) {
        int64_t nap = ll_proxy_nap(rules, now, wait.slept);
        now += nap ? nap : LL_US;
        wait.slept += nap;
        wait.naps += nap > 0;
    }
    wait.delay = now - length;
    return wait;
}

TEST(a_proxy_never_sleeps_between_the_steps_of_a_collective)
{
    assert_int_equal(wait_for(&usual, 900 * LL_US).naps, 0);
}

TEST(a_long_wait_is_slept_within_the_budget)
{
    int64_t delay = 0, waited = 0;
    for (int64_t length = 20 * LL_MS; length < 60 * LL_MS; length += 37 * LL_US) {
        struct wait wait = wait_for(&usual, length);
        assert_between(wait.slept, 0.94 * (double)length, 1.01 * (double)length);
        assert_between(wait.naps, 1, 400);
        delay += wait.delay;
        waited += length;
    }
    assert_between(delay, 0, 1.05 * usual.budget * (double)waited);
    assert_between(wait_for(&usual, 100 * LL_S).delay, 0, 10 * LL_MS);
}

TEST(the_settings_limit_a_proxys_sleep)
{
    struct ll_rules rules = usual;
    rules.max_sleep = 3 * LL_MS;
    assert_int_equal(wait_for(&rules, LL_S).slept, 3 * LL_MS);
    rules = usual;
    rules.max_nap = 100 * LL_US;
    assert_int_equal(ll_proxy_nap(&rules, LL_S, 0), 100 * LL_US);
    rules.budget = 0;
    assert_int_equal(ll_proxy_nap(&rules, LL_S, 0), 0);
    rules = usual;
    rules.mode = LL_MODE_OFF;
    assert_int_equal(ll_proxy_nap(&rules, LL_S, 0), 0);
}

TEST(a_cold_look_is_not_taken_for_work)
{
    assert_false(ll_yielder_worked(64 * LL_US, 64, false));
    assert_true(ll_yielder_worked(60 * LL_US, 1, false));
    assert_false(ll_yielder_worked(60 * LL_US, 1, true));
    assert_true(ll_yielder_worked(LL_MS, 1, true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_proxy_never_sleeps_between_the_steps_of_a_collective),
        cmocka_unit_test(a_long_wait_is_slept_within_the_budget),
        cmocka_unit_test(the_settings_limit_a_proxys_sleep),
        cmocka_unit_test(a_cold_look_is_not_taken_for_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
