/* How far apart the polls of an idle loop may be, on made-up processors. */
#include "unit.h"

#include "hook/idle_loop.h"

static const struct hook_loop_style style = {HOOK_PEER_LOOP};

/* The time that is left for the program itself. */
static int64_t room(bool python, int64_t clock, int64_t poll)
{
    return hook_loop_allowed_gap(&style, python, clock, clock + poll) - clock;
}

TEST(a_slower_processor_gets_a_wider_gap)
{
    assert_int_equal(room(false, 10, 0), style.native_gap);
    assert_int_equal(room(false, 20, 0), style.native_gap);
    assert_int_equal(room(false, 40, 0), 2 * style.native_gap);
}

TEST(a_clock_that_is_a_system_call_does_not_make_work_look_idle)
{
    assert_between(room(false, LL_US, 0), style.native_gap, 3 * style.native_gap);
    assert_int_equal(room(true, LL_US, 0), style.python_gap);
}

TEST(a_slow_poll_widens_the_gap_up_to_a_limit)
{
    assert_between(room(false, 20, 200), 2 * style.native_gap, 200);
    assert_between(room(false, 20, LL_MS), 200, 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slower_processor_gets_a_wider_gap),
        cmocka_unit_test(a_clock_that_is_a_system_call_does_not_make_work_look_idle),
        cmocka_unit_test(a_slow_poll_widens_the_gap_up_to_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
