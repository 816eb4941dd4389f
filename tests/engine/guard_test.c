/* The guard against harm, on simulated hosts that punish sleep. */
#include "simulator.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

static const struct work hashing = {.key = 1, .length = 40 * LL_MS, .host_work = 40 * LL_MS};

/* Of the latest wait. */
static const struct ll_guard *guard_of(const struct simulation *sim)
{
    assert_non_null(sim->policy.cycle_guard);
    return sim->policy.cycle_guard;
}

/* Sleeping over 10 ms a cycle, in however many pieces, slows the following work by a third. */
static struct simulation *harmful_host(void)
{
    struct simulation *sim = simulation_create();
    sim->host.harmless_total = 10 * LL_MS;
    sim->host.harm = 1.0 / 3;
    return sim;
}

TEST(without_the_guard_the_harm_is_real)
{
    struct simulation *sim = harmful_host();
    sim->rules.guard = false;
    simulate(sim, hashing, 1000);
    assert_between(speed_of(sim), 0.8, 0.87);
    assert_int_equal(sim->oversleeps, 0);
    free(sim);
}

TEST(it_finds_the_longest_harmless_sleep)
{
    struct simulation *sim = harmful_host();
    simulate(sim, hashing, 1000);
    printf("first 1,000 cycles: %.2f%% of the speed, sleep capped at %.2f ms\n",
           speed_of(sim) * 100, (double)guard_of(sim)->verdict.cap / LL_MS);
    assert_between(speed_of(sim), 0.98, 1);
    assert_between(guard_of(sim)->verdict.cap, 7 * LL_MS, 10 * LL_MS);
    assert_between(guard_of(sim)->harm, 0.14, 0.19);
    free(sim);
}

TEST(it_finds_harm_among_varying_waits)
{
    int too_strict = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct simulation *sim = harmful_host();
        sim->random = seed << 32;
        for (int i = 0; i < 1000; i++) {
            struct work work = hashing;
            work.length = 35 * LL_MS + random_below(sim, 10 * LL_MS);
            simulate(sim, work, 1);
        }
        assert_between(speed_of(sim), 0.98, 1);
        assert_between(guard_of(sim)->verdict.cap, 0, 10 * LL_MS);
        too_strict += guard_of(sim)->verdict.cap < 5 * LL_MS;
        free(sim);
    }
    assert_between(too_strict, 0, 4);
}

TEST(it_prefers_naps_where_only_long_sleeps_harm)
{
    struct simulation *sim = simulation_create();
    sim->host.harmless_nap = 300 * LL_US;
    sim->host.harm = 4;
    simulate(sim, (struct work){.key = 1, .length = 13 * LL_MS, .host_work = 45 * LL_US}, 2000);
    assert_int_equal(guard_of(sim)->verdict.nap, LL_WARM_NAP);
    assert_int_equal(guard_of(sim)->verdict.cap, LL_FOREVER);
    assert_between(speed_of(sim), 0.998, 1);
    assert_between(cpu_of(sim), 0, 0.05);
    free(sim);
}

TEST(short_waits_nap_without_a_trial_to_show_the_need)
{
    struct simulation *sim = simulation_create();
    sim->host.harmless_nap = 300 * LL_US;
    sim->host.harm = 4;
    struct work work = {.key = 1, .length = 2 * LL_MS, .host_work = 5 * LL_US};
    simulate(sim, work, 10);
    simulation_reset_totals(sim);
    simulate(sim, work, 2000);
    assert_int_equal(guard_of(sim)->trials, 0);
    assert_between(speed_of(sim), 0.998, 1);
    assert_between(cpu_of(sim), 0, 0.1);
    free(sim);
}

TEST(it_lifts_the_cap_when_the_harm_has_gone)
{
    struct simulation *sim = harmful_host();
    simulate(sim, hashing, 500);
    assert_int_not_equal(guard_of(sim)->verdict.cap, LL_FOREVER);
    sim->host.harm = 0;
    simulate(sim, hashing, 12000);
    assert_int_equal(guard_of(sim)->verdict.cap, LL_FOREVER);
    free(sim);
}

/* Any sleep slows the next 20 us of host work by half, which only short cycles feel. */
TEST(a_verdict_on_short_waits_leaves_long_ones_asleep)
{
    struct simulation *sim = simulation_create();
    sim->host.harmless_total = 0;
    sim->host.harm = 0.5;
    const struct work brief = {.key = 1, .length = 200 * LL_US, .host_work = 20 * LL_US};
    const struct work lengthy = {.key = 1, .length = 45 * LL_MS, .host_work = 20 * LL_US};
    simulate(sim, brief, 10000);
    assert_between(guard_of(sim)->verdict.cap, 0, 30 * LL_US);
    simulation_reset_totals(sim);
    simulate(sim, lengthy, 45);
    assert_between(cpu_of(sim), 0, 0.02);
    assert_between(speed_of(sim), 0.997, 1);

    /* The first verdict is still there when its kind returns. */
    simulate(sim, brief, 100);
    simulation_reset_totals(sim);
    simulate(sim, brief, 1000);
    assert_int_equal(sim->most_slept, 0);
    free(sim);
}

TEST(it_tries_again_when_the_host_work_changes)
{
    struct simulation *sim = harmful_host();
    simulate(sim, hashing, 500);
    assert_int_not_equal(guard_of(sim)->verdict.cap, LL_FOREVER);
    simulate(sim, (struct work){.key = 1, .length = hashing.length, .host_work = 400 * LL_US}, 500);
    assert_int_equal(guard_of(sim)->verdict.cap, LL_FOREVER);
    free(sim);
}

TEST(noise_alone_rarely_earns_a_cap)
{
    int capped = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct simulation *sim = simulation_create();
        sim->random = seed << 32;
        for (int i = 0; i < 400; i++)
            simulate(sim,
                     (struct work){.key = 1,
                                   .length = 8 * LL_MS + random_below(sim, 4 * LL_MS),
                                   .host_work = random_below(sim, 10 * LL_MS)},
                     1);
        assert_int_not_equal(guard_of(sim)->trials, 0);
        capped += guard_of(sim)->verdict.cap != LL_FOREVER;
        free(sim);
    }
    assert_between(capped, 0, 1);
}

TEST(kinds_in_random_order_with_little_host_work_rarely_earn_a_trial)
{
    const int64_t lengths[] = {25 * LL_US, 200 * LL_US, 2 * LL_MS, 10 * LL_MS};
    int costly = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct simulation *sim = simulation_create();
        sim->random = seed << 32;
        for (int i = 0; i < 400; i++) {
            if (i == 100)
                simulation_reset_totals(sim);
            simulate(sim,
                     (struct work){.key = 1,
                                   .length = lengths[random_below(sim, 3)],
                                   .host_work = 50 * LL_US},
                     1);
        }
        costly += cpu_of(sim) > 0.12;
        free(sim);
    }
    assert_between(costly, 0, 2);
}

TEST(pauses_between_bursts_call_for_no_trial)
{
    struct simulation *sim = simulation_create();
    for (int i = 1; i <= 120; i++)
        simulate(
            sim,
            (struct work){.key = 1, .length = 45 * LL_MS, .host_work = i % 6 ? 10 * LL_US : LL_S},
            1);
    assert_false(guard_of(sim)->searching);
    assert_int_equal(guard_of(sim)->trials, 0);
    free(sim);
}

TEST(a_short_run_with_little_host_work_is_not_spun_for_a_trial)
{
    struct simulation *sim = simulation_create();
    simulate(sim, (struct work){.key = 1, .length = 45 * LL_MS, .host_work = 400 * LL_US}, 45);
    assert_int_equal(guard_of(sim)->trials, 1);
    assert_between(cpu_of(sim), 0, 0.02);
    free(sim);
}

TEST(its_trials_cost_little)
{
    struct simulation *sim = simulation_create();
    simulate(sim, hashing, 20000);
    assert_between(guard_of(sim)->trials, 2, 100);
    assert_between(cpu_of(sim), 0, 0.006);
    free(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_the_guard_the_harm_is_real),
        cmocka_unit_test(it_finds_the_longest_harmless_sleep),
        cmocka_unit_test(it_finds_harm_among_varying_waits),
        cmocka_unit_test(it_prefers_naps_where_only_long_sleeps_harm),
        cmocka_unit_test(short_waits_nap_without_a_trial_to_show_the_need),
        cmocka_unit_test(it_lifts_the_cap_when_the_harm_has_gone),
        cmocka_unit_test(a_verdict_on_short_waits_leaves_long_ones_asleep),
        cmocka_unit_test(it_tries_again_when_the_host_work_changes),
        cmocka_unit_test(noise_alone_rarely_earns_a_cap),
        cmocka_unit_test(kinds_in_random_order_with_little_host_work_rarely_earn_a_trial),
        cmocka_unit_test(pauses_between_bursts_call_for_no_trial),
        cmocka_unit_test(a_short_run_with_little_host_work_is_not_spun_for_a_trial),
        cmocka_unit_test(its_trials_cost_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
