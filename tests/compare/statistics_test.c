/* The statistics of `lull compare`, against printed tables and on seeded, synthetic timings. */
#include "unit.h"

#include "cmd/common/statistics/humps.h"
#include "cmd/common/statistics/interval.h"
#include "cmd/common/statistics/ratio.h"

#include <math.h>
#include <stdlib.h>

enum { TRIALS = 2000 };
static unsigned short seed[3] = {1, 2, 3};

static double normal(void)
{
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return radius * cos(2 * M_PI * erand48(seed));
}

struct machine {
    double noise, drift; /* in each run, and from one run to the next */
    double stalls;       /* the share of runs that take half as long again */
};

struct outcome {
    double verdicts[4], missed, pairs; /* shares, and the mean count */
};

static double log_time(struct machine machine, double *level)
{
    *level += machine.drift * (1 + normal());
    double stall = erand48(seed) < machine.stalls ? log(1.5) : 0;
    return *level + stall + machine.noise * normal();
}

static struct outcome try_out(struct machine machine, double truth, int most)
{
    struct ll_stopping_rule rule = {.fewest = 6, .most = most, .risk = 0.05};
    struct outcome outcome = {{0}, 0, 0};
    for (int trial = 0; trial < TRIALS; trial++) {
        double logs[LL_MOST_PAIRS], level = 0;
        struct ll_ratio ratio;
        int count = 0;
        do {
            double first = log_time(machine, &level), second = log_time(machine, &level);
            logs[count++] = log(truth) + (erand48(seed) < 0.5 ? second - first : first - second);
            ratio = ll_ratio_of(logs, count, &rule);
        } while (!ll_ratio_settled(ratio, count, &rule));
        outcome.verdicts[ll_verdict_of(ratio)] += 1.0 / TRIALS;
        outcome.missed += (truth < ratio.low || truth > ratio.high) / (double)TRIALS;
        outcome.pairs += (double)count / TRIALS;
    }
    return outcome;
}

/* Values whose mean has a standard error of 1, so that the interval's end is the quantile. */
static double t_quantile(int count, double risk)
{
    double values[LL_MOST_PAIRS] = {count};
    struct ll_interval interval = ll_t_interval(values, count, risk);
    return interval.high - interval.centre;
}

TEST(t_intervals_match_the_table)
{
    assert_between(t_quantile(2, 0.05), 12.705, 12.707);
    assert_between(t_quantile(3, 0.01), 9.924, 9.926);
    assert_between(t_quantile(10, 0.05), 2.261, 2.263);
    assert_between(t_quantile(31, 0.01), 2.749, 2.751);
    assert_between(t_quantile(1000, 0.05), 1.961, 1.963);
}

/* Values for which the midpoints of all pairs differ; returns how many lie below the interval. */
static int midpoints_below(int count, double risk)
{
    double values[LL_MOST_PAIRS];
    for (int i = 0; i < count; i++)
        values[i] = normal();
    double low = ll_rank_interval(values, count, risk).low;
    int below = 0;
    for (int i = 0; i < count; i++)
        for (int j = i; j < count; j++)
            below += (values[i] + values[j]) / 2 < low;
    return isfinite(low) ? below : -1;
}

TEST(rank_intervals_match_the_table)
{
    assert_int_equal(midpoints_below(5, 0.05), -1);
    assert_int_equal(midpoints_below(10, 0.05), 8);
    assert_int_equal(midpoints_below(20, 0.01), 37);
    assert_int_equal(midpoints_below(30, 0.05), 137);
    assert_between(midpoints_below(100, 0.05), 1953, 1955);
}

TEST(the_sequence_holds_at_every_count_at_once)
{
    int missed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[200];
        for (int count = 1; count <= 200; count++) {
            values[count - 1] = normal();
            struct ll_interval interval = ll_t_sequence(values, count, 0.1);
            if (interval.low > 0 || interval.high < 0) {
                missed++;
                break;
            }
        }
    }
    assert_between((double)missed / TRIALS, 0.03, 0.1);
}

TEST(equal_sides_seldom_raise_an_alarm)
{
    static const int sizes[] = {3, 5, 9, 12, 30};
    static const struct machine machines[] = {
        {0.02, 0, 0}, {0.1, 0.01, 0}, {0.001, 0.03, 0}, {0.02, 0.005, 0.05}, {0.02, 0, 0.4}};
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
        for (size_t j = 0; j < sizeof sizes / sizeof *sizes; j++) {
            struct outcome outcome = try_out(machines[i], 1, sizes[j]);
            assert_between(outcome.verdicts[LL_FASTER] + outcome.verdicts[LL_SLOWER], 0, 0.05);
        }
    }
}

TEST(a_small_slowdown_is_found_early_and_measured_truly)
{
    struct outcome outcome = try_out((struct machine){0.02, 0.005, 0}, 1.05, 30);
    assert_between(outcome.verdicts[LL_SLOWER], 0.99, 1.001);
    assert_between(outcome.pairs, 6, 14);
    assert_between(outcome.missed, 0, 0.05);
    assert_between(try_out((struct machine){0.02, 0, 0}, 0.95, 30).verdicts[LL_FASTER], 0.99,
                   1.001);
}

TEST(stalls_do_not_hide_a_slowdown)
{
    assert_between(try_out((struct machine){0.02, 0, 0.03}, 1.05, 30).verdicts[LL_SLOWER], 0.9, 1);
}

TEST(same_needs_a_narrow_interval)
{
    assert_between(try_out((struct machine){0.005, 0, 0}, 1, 30).verdicts[LL_SAME], 0.99, 1.001);
    assert_between(try_out((struct machine){0.2, 0, 0}, 1, 30).verdicts[LL_SAME], 0, 0);
    assert_between(try_out((struct machine){0.01, 0, 0}, 1.022, 30).verdicts[LL_SAME], 0, 0.025);
    assert_int_equal(ll_verdict_of((struct ll_ratio){1, 0.99, 1.021}), LL_INCONCLUSIVE);
}

TEST(rare_slow_runs_are_not_the_same)
{
    double logs[30];
    for (int i = 0; i < 30; i++)
        logs[i] = (i % 10 ? 0 : log(2)) + 0.001 * normal();
    struct ll_stopping_rule rule = {.fewest = 6, .most = 30, .risk = 0.05};
    assert_int_not_equal(ll_verdict_of(ll_ratio_of(logs, 30, &rule)), LL_SAME);
}

TEST(two_humps_are_found_and_not_imagined)
{
    int imagined = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double humps[30], wide[30], stray[30];
        for (int i = 0; i < 30; i++) {
            humps[i] = (i % 5 ? 1 : 2) * exp(0.03 * normal());
            wide[i] = exp(0.3 * normal());
            stray[i] = (i ? 1 : 3) * exp(0.01 * normal());
        }
        assert_int_equal(ll_two_humps(humps, 30), 24);
        imagined += ll_two_humps(wide, 30) || ll_two_humps(stray, 30);
    }
    assert_between((double)imagined / TRIALS, 0, 0.005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(t_intervals_match_the_table),
        cmocka_unit_test(rank_intervals_match_the_table),
        cmocka_unit_test(the_sequence_holds_at_every_count_at_once),
        cmocka_unit_test(equal_sides_seldom_raise_an_alarm),
        cmocka_unit_test(a_small_slowdown_is_found_early_and_measured_truly),
        cmocka_unit_test(stalls_do_not_hide_a_slowdown),
        cmocka_unit_test(same_needs_a_narrow_interval),
        cmocka_unit_test(rare_slow_runs_are_not_the_same),
        cmocka_unit_test(two_humps_are_found_and_not_imagined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
