/* What is done at a library's turns, and in a program's own loop, in simulated time. */
#include "unit.h"

#include "engine/policy/own_loop.h"
#include "engine/policy/remote.h"
#include "engine/policy/turns.h"

static int free_turns(struct ll_turns turns)
{
    int count = 0;
    while (ll_turn_is_free(&turns))
        count++;
    return count;
}

TEST(a_message_passes_untouched_unless_the_core_is_wanted)
{
    assert_between(free_turns((struct ll_turns){0}), 100, 1000);
    assert_int_equal(free_turns((struct ll_turns){.crowded = true}), 1);
    assert_int_equal(free_turns((struct ll_turns){.sparse = true}), 1);
    assert_int_equal(free_turns((struct ll_turns){.sparse = true, .crowded = true}), 0);
    assert_int_equal(free_turns((struct ll_turns){.waiting = true}), 0);
}

TEST(the_short_test_of_a_turn_never_disagrees_with_the_long_one)
{
    for (unsigned bits = 0; bits < 8 * 2 * LL_FREE_TURNS; bits++) {
        struct ll_turns a = {.waiting = bits & 1,
                             .crowded = bits & 2,
                             .sparse = bits & 4,
                             .count = bits / 8},
                        b = a;
        bool free = ll_turn_is_plainly_free(&a) || ll_turn_is_free(&a);
        assert_int_equal(free, ll_turn_is_free(&b));
        assert_int_equal(a.count, b.count);
    }
}

static int plain_yields_in_a_wait(struct ll_turns *turns)
{
    int yields = 0;
    for (turns->count = 0; ll_turn_is_plain(turns);)
        yields++;
    return yields;
}

TEST(plain_yields_need_evidence_and_run_out)
{
    struct ll_turns turns = {.crowded = true};
    ll_turns_end_wait(&turns, 0);
    assert_int_equal(plain_yields_in_a_wait(&turns), 0);
    ll_turns_end_wait(&turns, 2);
    assert_int_equal(plain_yields_in_a_wait(&turns), LL_PLAIN_YIELDS);
    int waits = 1;
    while (plain_yields_in_a_wait(&turns))
        waits++;
    assert_int_equal(waits, LL_PLAIN_WAITS);

    turns.crowded = false;
    ll_turns_end_wait(&turns, 2);
    assert_int_equal(plain_yields_in_a_wait(&turns), 0);
}

/* Returns how many of these turns were taken for work. */
static int take_turns(struct ll_turns *turns, int64_t *now, int count, int64_t length,
                      enum ll_action action)
{
    int busy = 0;
    while (count--) {
        int64_t from = *now;
        *now += action == LL_SLEEP ? 5 * LL_MS : action == LL_YIELD ? LL_MS : 0;
        ll_turns_leave(turns, action, from, *now);
        busy += ll_turns_show_work(turns, *now += length);
    }
    return busy;
}

TEST(a_run_of_slow_turns_is_work_but_interrupts_and_cold_starts_are_not)
{
    struct ll_turns turns = {0};
    int64_t now = LL_S;
    for (int i = 0; i < 20; i++) {
        assert_int_equal(take_turns(&turns, &now, 10000, 50, LL_SPIN), 0);
        assert_int_equal(take_turns(&turns, &now, 1, 30 * LL_US, LL_SPIN), 0);
    }
    assert_int_equal(take_turns(&turns, &now, 20, 30 * LL_US, LL_SLEEP), 0);
    assert_between(take_turns(&turns, &now, 100, 8 * LL_US, LL_SPIN), 95, 100);
}

TEST(ranks_that_share_cores_see_work_in_turns_that_are_far_apart)
{
    struct ll_turns turns = {.crowded = true};
    int64_t now = LL_S;
    assert_int_equal(take_turns(&turns, &now, 100, 300, LL_YIELD), 0);
    assert_int_equal(take_turns(&turns, &now, 20, 300 * LL_US, LL_SLEEP), 0);
    turns.greedy = true;
    assert_int_equal(take_turns(&turns, &now, 20, 5 * LL_US, LL_YIELD), 0);
    assert_int_equal(take_turns(&turns, &now, 20, 40 * LL_US, LL_SLEEP), 0);
    assert_int_equal(take_turns(&turns, &now, 20, 40 * LL_US, LL_YIELD), 20);
    assert_int_equal(take_turns(&turns, &now, 20, 300 * LL_US, LL_SLEEP), 20);
}

TEST(plain_yields_that_are_taken_at_once_leave_none)
{
    struct ll_turns turns = {.crowded = true};
    ll_turns_end_wait(&turns, 2);
    assert_int_equal(ll_turns_take_plain(&turns), LL_PLAIN_YIELDS);
    assert_false(ll_turn_is_plain(&turns));
    ll_turns_return_plain(&turns, LL_PLAIN_YIELDS - 3);
    assert_int_equal(turns.count, 3);
    assert_int_equal(turns.plain_waits, LL_PLAIN_WAITS - 1);
}

TEST(only_calls_that_wait_use_up_plain_waits_and_a_larger_crowd_has_more)
{
    struct ll_turns turns = {.crowded = true};
    ll_turns_end_wait(&turns, 4 * LL_RANKS_THAT_STAY_WARM);
    ll_turns_return_plain(&turns, ll_turns_take_plain(&turns));
    assert_int_equal(turns.plain_waits, 4 * LL_PLAIN_WAITS);
}

TEST(slow_turns_do_not_keep_a_shared_core)
{
    assert_int_equal(ll_turns_while_slow(&(struct ll_turns){0}, LL_MODE_AUTO), LL_SPIN);
    struct ll_turns turns = {.crowded = true};
    assert_int_equal(ll_turns_while_slow(&turns, LL_MODE_AUTO), LL_YIELD);
    assert_int_equal(ll_turns_while_slow(&turns, LL_MODE_SPIN), LL_SPIN);
}

TEST(a_rank_that_serves_peers_stays_awake_between_their_requests)
{
    struct ll_turns turns = {0};
    assert_false(ll_turn_serves(&turns, true));
    ll_turns_begin_wait(&turns);
    assert_true(ll_turn_serves(&turns, true));
    int awake = 0;
    while (ll_turn_serves(&turns, false))
        awake++;
    assert_between(awake, 100, 1000);
}

/* A crowded loop that polls every 200 ns, and whose every yield costs it 3 us. */
static int64_t time_lost_to_offers(int64_t length)
{
    struct ll_own_loop loop = {0};
    int64_t lost = 0;
    for (int64_t now = LL_S; now < LL_S + length;
         now += 200 * (1 + ll_own_loop_skip(&loop, true))) {
        if (ll_own_loop_offers(&loop, now)) {
            loop.offered_at = now;
            lost += 3 * LL_US;
        }
    }
    return lost;
}

TEST(a_loop_offers_its_core_soon_and_a_long_one_loses_little)
{
    assert_between(time_lost_to_offers(200 * LL_US), 9 * LL_US, 15 * LL_US);
    assert_between(time_lost_to_offers(100 * LL_MS), 200 * LL_US, 500 * LL_US);
}

TEST(only_proof_or_the_users_word_lets_a_loop_sleep)
{
    assert_false(ll_own_loop_may_sleep(LL_LOOPS_PROVED, false));
    assert_true(ll_own_loop_may_sleep(LL_LOOPS_PROVED, true));
    assert_true(ll_own_loop_may_sleep(LL_LOOPS_ALWAYS, false));
    assert_false(ll_own_loop_may_sleep(LL_LOOPS_OFF, true));
}

static int64_t spinning_seen(int64_t between_polls)
{
    struct ll_own_loop loop = {0};
    int64_t seen = 0;
    for (int64_t now = LL_S; now < 2 * LL_S; now += between_polls) {
        loop.misses++;
        seen += ll_own_loop_look_is_due(&loop) ? ll_own_loop_look(&loop, now) : 0;
    }
    return seen;
}

TEST(a_loop_that_works_between_polls_is_not_said_to_spin)
{
    assert_between(spinning_seen(LL_US), 0.99 * LL_S, LL_S);
    assert_int_equal(spinning_seen(100 * LL_US), 0);
}

TEST(one_sided_waits_spin_briefly_and_a_server_naps_longer_as_it_idles)
{
    int64_t until = 0;
    assert_false(ll_free_spin_is_over(&until, LL_S));
    assert_false(ll_free_spin_is_over(&until, LL_S + 2 * LL_US));
    assert_true(ll_free_spin_is_over(&until, LL_S + 10 * LL_US));
    assert_true(ll_server_nap(0) < ll_server_nap(2 * LL_MS));
    assert_between(ll_server_nap(3600 * LL_S), ll_server_nap(2 * LL_MS), LL_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_passes_untouched_unless_the_core_is_wanted),
        cmocka_unit_test(the_short_test_of_a_turn_never_disagrees_with_the_long_one),
        cmocka_unit_test(plain_yields_need_evidence_and_run_out),
        cmocka_unit_test(a_run_of_slow_turns_is_work_but_interrupts_and_cold_starts_are_not),
        cmocka_unit_test(ranks_that_share_cores_see_work_in_turns_that_are_far_apart),
        cmocka_unit_test(plain_yields_that_are_taken_at_once_leave_none),
        cmocka_unit_test(only_calls_that_wait_use_up_plain_waits_and_a_larger_crowd_has_more),
        cmocka_unit_test(slow_turns_do_not_keep_a_shared_core),
        cmocka_unit_test(a_rank_that_serves_peers_stays_awake_between_their_requests),
        cmocka_unit_test(a_loop_offers_its_core_soon_and_a_long_one_loses_little),
        cmocka_unit_test(only_proof_or_the_users_word_lets_a_loop_sleep),
        cmocka_unit_test(a_loop_that_works_between_polls_is_not_said_to_spin),
        cmocka_unit_test(one_sided_waits_spin_briefly_and_a_server_naps_longer_as_it_idles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
