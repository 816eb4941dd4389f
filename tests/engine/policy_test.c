/* Prediction, back-off and the budget, in simulated time. */
#include "simulator.h"
#include "unit.h"

#include <stdlib.h>

#define SIM ((struct simulation *)*state)

static int create(void **state)
{
    *state = simulation_create();
    return 0;
}

static int destroy(void **state)
{
    free(*state);
    return 0;
}

static struct work kernel(int64_t length)
{
    return (struct work){.key = 1, .length = length, .host_work = 5 * LL_US};
}

static void measure(struct simulation *sim, struct work work, int cycles)
{
    simulate(sim, work, 5);
    simulation_reset_totals(sim);
    simulate(sim, work, cycles);
}

TEST(every_length_keeps_its_speed)
{
    for (int64_t length = 20 * LL_US; length <= LL_S; length += length / 2) {
        struct work work = kernel(length);
        work.key = (uint64_t)length;
        simulation_reset_totals(SIM);
        simulate(SIM, work, 200);
        assert_between(speed_of(SIM), 0.995, 1);
    }
}

TEST(steady_kernels_give_the_core_back)
{
    measure(SIM, kernel(2 * LL_MS), 2000);
    assert_between(cpu_of(SIM), 0, 0.06);
    measure(SIM, (struct work){.key = 2, .length = 45 * LL_MS}, 2000);
    assert_between(cpu_of(SIM), 0, 0.01);
    assert_between(speed_of(SIM), 0.999, 1);
}

TEST(a_late_waking_host_is_learnt)
{
    SIM->host.lateness = 250 * LL_US;
    SIM->host.jitter = 100 * LL_US;
    measure(SIM, kernel(2 * LL_MS), 2000);
    assert_between(speed_of(SIM), 0.995, 1);
    assert_between(cpu_of(SIM), 0, 0.2);
}

TEST(lengths_in_proportion_to_an_amount)
{
    for (int i = 0; i < 1000; i++) {
        int64_t amount = 20000 + random_below(SIM, 20000);
        struct work work = kernel(amount * (1000 + random_below(SIM, 5)));
        work.amount = (uint64_t)amount;
        simulate(SIM, work, 1);
    }
    assert_between(speed_of(SIM), 0.998, 1);
    assert_between(cpu_of(SIM), 0, 0.03);
}

TEST(lengths_mixed_under_one_key)
{
    const int64_t lengths[] = {20 * LL_US, 200 * LL_US, 2 * LL_MS, 10 * LL_MS};
    for (int i = 0; i < 4000; i++)
        simulate(SIM, kernel(lengths[random_below(SIM, 3)]), 1);
    assert_between(speed_of(SIM), 0.995, 1);
    assert_between(cpu_of(SIM), 0, 0.08);
}

TEST(random_lengths_stay_within_the_budget)
{
    for (int64_t most = 500 * LL_US; most < LL_S; most *= 8) {
        simulation_reset_totals(SIM);
        for (int i = 0; i < 3000; i++)
            simulate(SIM, kernel(random_below(SIM, most)), 1);
        assert_between(speed_of(SIM), 0.994, 1);
    }
    assert_between(cpu_of(SIM), 0, 0.15);
}

TEST(random_lengths_of_some_milliseconds_sleep)
{
    SIM->host.lateness = SIM->host.jitter = 5 * LL_US;
    for (int i = 0; i < 200; i++)
        simulate(SIM, kernel(LL_MS + random_below(SIM, 19 * LL_MS)), 1);
    assert_between(speed_of(SIM), 0.992, 1);
    assert_between(cpu_of(SIM), 0, 0.12);
}

TEST(a_rare_short_kernel_stays_within_the_budget)
{
    for (int i = 0; i < 5000; i++)
        simulate(SIM, kernel(i % 50 ? 10 * LL_MS : 3 * LL_MS), 1);
    assert_between(speed_of(SIM), 0.994, 1);
}

TEST(jitter_does_not_cost_the_core)
{
    for (int i = 0; i < 1000; i++)
        simulate(SIM, kernel(42 * LL_MS + random_below(SIM, 6 * LL_MS)), 1);
    assert_between(speed_of(SIM), 0.995, 1);
    assert_between(cpu_of(SIM), 0, 0.04);
}

TEST(work_that_gets_shorter_is_relearnt)
{
    measure(SIM, kernel(40 * LL_MS), 100);
    assert_int_equal(SIM->oversleeps, 0);
    simulate(SIM, kernel(25 * LL_MS), 300);
    assert_between(SIM->oversleeps, 1, 6);
    assert_between(speed_of(SIM), 0.994, 1);
    measure(SIM, kernel(25 * LL_MS), 100);
    assert_between(cpu_of(SIM), 0, 0.02);
}

TEST(a_long_wait_among_short_ones_is_spun_only_once)
{
    for (int round = 0; round < 10; round++) {
        if (round == 1)
            simulation_reset_totals(SIM);
        simulate(SIM, kernel(20 * LL_US), 100);
        simulate(SIM, kernel(LL_S), 1);
    }
    assert_between(cpu_of(SIM), 0, 0.05);
}

TEST(a_host_bound_loop_is_never_slept_in)
{
    for (int i = 0; i < 2000; i++) {
        if (i == 10)
            simulation_reset_totals(SIM);
        struct work step = kernel(10 * LL_US);
        step.host_work = step.head_start = 700 * LL_US + random_below(SIM, 600 * LL_US);
        simulate(SIM, step, 1);
    }
    assert_int_equal(SIM->most_slept, 0);
}

TEST(unknown_work_backs_off)
{
    simulate(SIM, (struct work){.length = 2 * LL_S}, 20);
    assert_between(speed_of(SIM), 0.995, 1);
    assert_between(cpu_of(SIM), 0, 0.01);
}

TEST(a_larger_budget_buys_cpu_time)
{
    measure(SIM, (struct work){.length = 3 * LL_MS}, 3000);
    double thrifty = cpu_of(SIM);
    SIM->rules.budget = 0.1;
    measure(SIM, (struct work){.length = 3 * LL_MS}, 3000);
    assert_between(cpu_of(SIM), 0, thrifty / 2);
    assert_between(speed_of(SIM), 0.9, 1);
}

TEST(a_rung_peer_wakes_at_once)
{
    measure(SIM, (struct work){.length = 700 * LL_MS, .on_peer = true, .rung = true}, 3);
    assert_between(SIM->most_late, 0, 60 * LL_US);
    assert_between(cpu_of(SIM), 0, 0.01);
}

TEST(a_peer_that_cannot_ring_stays_within_the_budget)
{
    for (int i = 0; i < 3000; i++)
        simulate(SIM, (struct work){.length = random_below(SIM, 20 * LL_MS), .on_peer = true}, 1);
    assert_between(speed_of(SIM), 0.994, 1);
}

TEST(a_host_that_sometimes_wakes_very_late_stays_within_the_budget)
{
    SIM->host.stall = 2 * LL_MS;
    struct work peer = {.host_work = LL_MS, .on_peer = true, .rung = true};
    for (peer.length = 2 * LL_MS; peer.length < LL_S; peer.length *= 3) {
        measure(SIM, peer, 1000);
        assert_between(speed_of(SIM), 0.994, 1);
    }
    assert_between(cpu_of(SIM), 0, 0.3);
}

/* The hypervisor also stalls the peer, and the brief waits in between say nothing about waking. */
TEST(stalls_among_brief_waits_stay_within_the_budget)
{
    SIM->host.stall = 8 * LL_MS;
    const struct work brief = {.length = 400 * LL_US, .on_peer = true, .rung = true};
    struct work stall = {.length = 18 * LL_MS, .on_peer = true, .rung = true};
    for (int i = 0; i < 300; i++) {
        simulate(SIM, brief, 200);
        simulate(SIM, stall, 1);
    }
    assert_between(speed_of(SIM), 0.995, 1);
}

TEST(one_freak_delay_does_not_keep_a_rank_awake_through_a_long_wait)
{
    SIM->policy.credit = -25 * LL_MS;
    simulate(SIM, (struct work){.length = 5 * LL_S, .on_peer = true, .rung = true}, 1);
    assert_between(cpu_of(SIM), 0, 0.03);
}

TEST(yields_that_find_nobody_are_spaced_out)
{
    simulate(SIM, (struct work){.length = 900 * LL_US, .on_peer = true, .rung = true}, 1);
    assert_between(SIM->yields, 20, 50);
}

/* Loses three slices of 3 ms to another process, `gap` apart. */
static bool crowded_by_slices(struct simulation *sim, int64_t gap)
{
    struct ll_wait wait = {0};
    for (int i = 0; i < 3; i++) {
        for (int empty = 0; empty < 10; empty++, sim->now += gap / 10)
            ll_policy_yielded(&sim->policy, &sim->rules, &wait, sim->now, sim->now + LL_US);
        ll_policy_yielded(&sim->policy, &sim->rules, &wait, sim->now, sim->now + 3 * LL_MS);
        sim->now += 3 * LL_MS;
    }
    return ll_policy_crowded(&sim->policy, &sim->rules, sim->now);
}

TEST(a_hog_is_a_crowd_but_a_daemon_is_not)
{
    assert_false(crowded_by_slices(SIM, 50 * LL_MS));
    assert_false(crowded_by_slices(SIM, 50 * LL_MS));
    assert_true(crowded_by_slices(SIM, 3 * LL_MS));
}

TEST(a_round_of_many_ranks_is_no_lost_time_slice)
{
    SIM->rules.sharers = 32;
    assert_false(crowded_by_slices(SIM, 3 * LL_MS) && SIM->policy.yields_costly_until);
}

/* Requests come every 3 ms from a host that cannot ring, and each waits for a sleep to end. */
TEST(delays_within_one_long_wait_are_charged)
{
    struct ll_wait wait = {.on_peer = true};
    int64_t start = SIM->now, served = start;
    ll_policy_begin(&SIM->policy, &SIM->rules, &wait, start);
    for (int i = 0; i < 3000; i++) {
        for (int64_t due = served + 3 * LL_MS; SIM->now < due;) {
            int64_t from = SIM->now;
            struct ll_step step = ll_policy_next(&SIM->policy, &SIM->rules, &wait, from);
            SIM->now += LL_US;
            if (step.action == LL_SLEEP) {
                SIM->now = step.until + SIM->host.lateness + random_below(SIM, SIM->host.jitter);
                ll_policy_slept(&SIM->policy, &wait, step, from, SIM->now, 0);
            }
        }
        ll_policy_progress(&SIM->policy, &SIM->rules, &wait, served = SIM->now);
    }
    assert_between(3000.0 * 3 * LL_MS / (double)(SIM->now - start), 0.994, 1);
}

TEST(long_waits_wake_less_often_where_every_peer_rings)
{
    SIM->rules.starved = true;
    struct work idle = {.length = 2 * LL_S, .on_peer = true};
    measure(SIM, idle, 3);
    double cpu = cpu_of(SIM);
    assert_between(SIM->most_late, 0, 10.1 * LL_MS);
    idle.all_ring = true;
    measure(SIM, idle, 3);
    assert_between(cpu_of(SIM), 0, cpu * 0.6);
    assert_between(SIM->most_late, 0, 50.1 * LL_MS); /* even if the ring is missed */
}

TEST(a_starved_rank_relies_on_rings_until_one_is_missed)
{
    SIM->rules.starved = true;
    struct work turn = {.length = 12 * LL_MS, .on_peer = true, .rung = true};
    measure(SIM, turn, 20);
    double cpu = cpu_of(SIM);
    turn.all_ring = true;
    measure(SIM, turn, 20);
    assert_between(cpu_of(SIM), 0, cpu * 0.95);
    turn.rung = false;
    simulate(SIM, turn, 1);
    measure(SIM, turn, 20);
    assert_between(SIM->most_late, 0, 3.1 * LL_MS);
}

TEST(a_starved_rank_gives_way_at_once)
{
    const struct work message = {.length = 15 * LL_US, .on_peer = true, .rung = true};
    simulate(SIM, message, 1);
    assert_int_equal(SIM->yields, 0);
    SIM->rules.starved = true;
    simulate(SIM, message, 1);
    assert_int_not_equal(SIM->yields, 0);
}

TEST(a_starved_rank_yields_through_a_stall_among_brief_waits)
{
    SIM->rules.starved = true;
    const struct work brief = {
        .length = 20 * LL_US, .host_work = LL_MS, .on_peer = true, .rung = true};
    struct work stall = {.length = 3 * LL_MS, .on_peer = true, .rung = true};
    for (int i = 0; i < 10; i++) {
        simulate(SIM, brief, 10);
        simulate(SIM, stall, 1);
    }
    assert_int_equal(SIM->most_slept, 0);

    /* Such waits are slept through once they are the rule, and a long one at any time. */
    simulate(SIM, stall, 3);
    measure(SIM, stall, 20);
    assert_between(cpu_of(SIM), 0, 0.2);
    simulate(SIM, brief, 1000);
    stall.length = LL_S;
    measure(SIM, stall, 1);
    assert_between(cpu_of(SIM), 0, 0.01);
}

TEST(a_starved_rank_outlasts_a_peer_that_wakes_late)
{
    SIM->rules.starved = true;
    SIM->host.lateness = 700 * LL_US;
    const struct work late_peer = {.length = 1200 * LL_US, .on_peer = true, .rung = true};
    simulate(SIM, late_peer, 10);
    measure(SIM, late_peer, 200);
    assert_between(speed_of(SIM), 0.97, 1);
}

TEST(under_a_quota_it_sleeps_rather_than_yields)
{
    SIM->rules.starved = SIM->rules.throttled = true;
    measure(SIM, (struct work){.length = 400 * LL_US, .on_peer = true, .rung = true}, 100);
    assert_between(cpu_of(SIM), 0, 0.1);
}

TEST(modes_and_caps_are_obeyed)
{
    SIM->rules.max_sleep = 5 * LL_MS;
    measure(SIM, kernel(40 * LL_MS), 20);
    assert_between(SIM->most_slept, 4.9 * LL_MS, 5.1 * LL_MS);

    SIM->rules.max_sleep = LL_FOREVER;
    SIM->rules.fixed_sleep = 50 * LL_MS;
    measure(SIM, kernel(40 * LL_MS), 20);
    assert_between(SIM->most_slept, 50 * LL_MS, 50.1 * LL_MS);

    SIM->rules.fixed_sleep = 0;
    SIM->rules.mode = LL_MODE_SPIN;
    measure(SIM, kernel(40 * LL_MS), 5);
    assert_int_equal(SIM->most_slept + SIM->yields, 0);

    SIM->rules.mode = LL_MODE_YIELD;
    measure(SIM, kernel(LL_MS), 5);
    assert_int_equal(SIM->most_slept, 0);
    assert_int_not_equal(SIM->yields, 0);

    SIM->rules.mode = LL_MODE_SLEEP;
    measure(SIM, kernel(20 * LL_US), 5);
    assert_int_not_equal(SIM->most_slept, 0);
}

TEST(a_recorded_trace_keeps_its_speed)
{
    static const int microseconds[] = {
#include "h200_matmul.inc"
    };
    for (size_t i = 0; i < LL_COUNT(microseconds); i++)
        simulate(SIM, kernel(microseconds[i] * LL_US), 1);
    assert_between(speed_of(SIM), 0.995, 1);
    assert_between(cpu_of(SIM), 0, 0.05);
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup_teardown(name, create, destroy)
    const struct CMUnitTest tests[] = {
        CASE(every_length_keeps_its_speed),
        CASE(steady_kernels_give_the_core_back),
        CASE(a_late_waking_host_is_learnt),
        CASE(lengths_mixed_under_one_key),
        CASE(lengths_in_proportion_to_an_amount),
        CASE(random_lengths_stay_within_the_budget),
        CASE(random_lengths_of_some_milliseconds_sleep),
        CASE(a_rare_short_kernel_stays_within_the_budget),
        CASE(jitter_does_not_cost_the_core),
        CASE(work_that_gets_shorter_is_relearnt),
        CASE(a_long_wait_among_short_ones_is_spun_only_once),
        CASE(a_host_bound_loop_is_never_slept_in),
        CASE(unknown_work_backs_off),
        CASE(a_larger_budget_buys_cpu_time),
        CASE(a_rung_peer_wakes_at_once),
        CASE(a_peer_that_cannot_ring_stays_within_the_budget),
        CASE(a_host_that_sometimes_wakes_very_late_stays_within_the_budget),
        CASE(stalls_among_brief_waits_stay_within_the_budget),
        CASE(one_freak_delay_does_not_keep_a_rank_awake_through_a_long_wait),
        CASE(yields_that_find_nobody_are_spaced_out),
        CASE(a_hog_is_a_crowd_but_a_daemon_is_not),
        CASE(a_round_of_many_ranks_is_no_lost_time_slice),
        CASE(delays_within_one_long_wait_are_charged),
        CASE(long_waits_wake_less_often_where_every_peer_rings),
        CASE(a_starved_rank_relies_on_rings_until_one_is_missed),
        CASE(a_starved_rank_gives_way_at_once),
        CASE(a_starved_rank_yields_through_a_stall_among_brief_waits),
        CASE(a_starved_rank_outlasts_a_peer_that_wakes_late),
        CASE(under_a_quota_it_sleeps_rather_than_yields),
        CASE(modes_and_caps_are_obeyed),
        CASE(a_recorded_trace_keeps_its_speed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
