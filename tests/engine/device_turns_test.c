/* Telling a GPU runtime's turns into waits, in simulated time. */
#include "unit.h"

#include "engine/policy/device_turns.h"

enum { HERE = 1, THERE, KEY = 0x1234 };
#define TURN 200

struct thread {
    struct ll_device_turns turns;
    int64_t now;
    int waits, managed;
};

static void end_run(struct thread *thread)
{
    if (ll_device_turns_are_wait(&thread->turns))
        ll_device_turns_learn(&thread->turns, false);
    thread->turns.count = 0;
}

static void spin(struct thread *thread, enum ll_device_call call, uint64_t place, int64_t length)
{
    bool managed = false;
    for (int64_t end = thread->now + length; thread->now < end; thread->now += TURN) {
        if (ll_device_turns_broke(&thread->turns, call, place, thread->now))
            end_run(thread);
        if (ll_device_turns_count(&thread->turns, place, thread->now)) {
            ll_device_turns_kind(&thread->turns, KEY);
            thread->waits++;
        }
        managed |= ll_device_turn_is_managed(&thread->turns, thread->now);
        thread->turns.left_at = thread->now;
    }
    thread->managed += managed;
}

static int waits_around_a_gap(enum ll_device_call call, int64_t first, int64_t gap, uint64_t place)
{
    struct thread thread = {.now = LL_S};
    spin(&thread, call, HERE, first);
    thread.now += gap;
    spin(&thread, call, place, LL_MS);
    return thread.waits;
}

TEST(a_gap_ends_a_wait_only_where_the_call_may_have_several)
{
    assert_int_equal(waits_around_a_gap(LL_CALL_OF_ONE_WAIT, LL_MS, 5 * LL_MS, THERE), 1);
    assert_int_equal(waits_around_a_gap(LL_TALKATIVE_CALL, LL_MS, 5 * LL_MS, HERE), 1);
    assert_int_equal(waits_around_a_gap(LL_TALKATIVE_CALL, LL_MS, 0, THERE), 2);
    assert_int_equal(waits_around_a_gap(LL_CALL_IN_PIECES, LL_MS, 100 * LL_US, HERE), 2);
    assert_int_equal(waits_around_a_gap(LL_CALL_IN_PIECES, LL_MS, 10 * LL_US, HERE), 1);
    assert_int_equal(waits_around_a_gap(LL_UNKNOWN_CALL, 20 * LL_US, 4 * LL_US, HERE), 2);
}

TEST(a_few_stray_turns_are_no_wait)
{
    struct thread thread = {.now = LL_S};
    for (int i = 0; i < 100; i++)
        spin(&thread, LL_TALKATIVE_CALL, i % 2 ? HERE : THERE, 2 * TURN);
    assert_int_equal(thread.waits + thread.managed, 0);
}

TEST(brief_waits_are_rarely_managed_and_a_long_one_always)
{
    struct thread thread = {.now = LL_S};
    for (int i = 0; i < 650; i++) {
        spin(&thread, LL_CALL_OF_ONE_WAIT, HERE, 20 * LL_US);
        end_run(&thread);
    }
    assert_between(thread.managed, 5, 20);
    thread.managed = 0;
    spin(&thread, LL_CALL_OF_ONE_WAIT, HERE, 200 * LL_US);
    assert_int_equal(thread.managed, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gap_ends_a_wait_only_where_the_call_may_have_several),
        cmocka_unit_test(a_few_stray_turns_are_no_wait),
        cmocka_unit_test(brief_waits_are_rarely_managed_and_a_long_one_always),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
