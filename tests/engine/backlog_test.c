/* Resting behind a full launch queue, with a device in simulated time. */
#include "unit.h"

#include "base/hash.h"
#include "engine/policy/backlog.h"

#include <stdlib.h>

enum { DEPTH = 1000 };
#define LAUNCH_COST (5 * LL_US)

struct machine {
    struct ll_backlog backlog;
    struct ll_rules rules;
    bool launches_block;
    int64_t depth; /* in kernels; other commands may take the rest of the queue */
    int64_t now, rested, launched, last_end, ends[DEPTH];
};

static void launch(struct machine *m, int64_t length)
{
    m->now += LAUNCH_COST;
    int64_t waited = ll_max(0, m->ends[(m->launched + DEPTH - m->depth) % DEPTH] - m->now);
    m->ends[m->launched++ % DEPTH] = m->last_end = ll_max(m->last_end, m->now + waited) + length;
    if (m->launches_block)
        waited = m->last_end - m->now;
    m->now += waited;
    m->backlog.launches++;
    int64_t rest = waited ? ll_backlog_full(&m->backlog, &m->rules, waited, m->now) : 0;
    m->now += rest;
    m->rested += rest;
}

static void synchronize(struct machine *m)
{
    m->backlog.synchronised = true;
    if (m->last_end > m->now)
        ll_backlog_waited(&m->backlog, m->last_end - m->now);
    m->now = ll_max(m->now, m->last_end);
}

struct result {
    double speed, rested;
};

/* Beside a twin that never rests. */
static struct result compare(void (*program)(struct machine *, uint64_t), uint64_t seed)
{
    struct machine *twins = calloc(2, sizeof *twins);
    assert_non_null(twins);
    for (int i = 0; i < 2; i++) {
        twins[i].rules = (struct ll_rules){.mode = i ? LL_MODE_AUTO : LL_MODE_SPIN,
                                           .budget = 0.005,
                                           .max_sleep = LL_FOREVER,
                                           .max_nap = LL_FOREVER};
        twins[i].depth = DEPTH;
        program(&twins[i], seed);
        synchronize(&twins[i]);
    }
    assert_int_equal(twins[0].rested, 0);
    struct result result = {(double)twins[0].now / (double)twins[1].now,
                            (double)twins[1].rested / (double)twins[1].now};
    free(twins);
    return result;
}

static void one_kernel(struct machine *m, uint64_t length)
{
    for (int i = 0; i < 30000; i++)
        launch(m, (int64_t)length);
}

TEST(a_full_queue_is_rested_through_at_full_speed)
{
    for (int64_t length = 50 * LL_US; length < 2 * LL_MS; length *= 2) {
        struct result result = compare(one_kernel, (uint64_t)length);
        assert_between(result.speed, 0.9999, 1);
        assert_between(result.rested, 0.8, 1);
    }
}

static void training(struct machine *m, uint64_t steps)
{
    for (uint64_t i = 0; i < steps * 72; i++)
        launch(m, i % 4 ? 20 * LL_US : 700 * LL_US);
}

TEST(so_is_one_of_long_and_short_kernels)
{
    struct result result = compare(training, 300);
    assert_between(result.speed, 0.9999, 1);
    assert_between(result.rested, 0.8, 1);
}

/* Every other kernel is over before its launch has to wait. */
static void blocking(struct machine *m, uint64_t length)
{
    m->launches_block = true;
    for (int i = 0; i < 30000; i++)
        launch(m, i % 2 ? (int64_t)length : 0);
}

TEST(launches_that_block_are_not_taken_for_a_queue)
{
    for (int64_t length = 10 * LL_US; length < 10 * LL_MS; length *= 3)
        assert_between(compare(blocking, (uint64_t)length).speed, 0.993, 1);
}

static void loading_kernels(struct machine *m, uint64_t kernels)
{
    for (uint64_t i = 0; i < 500 + 5 * kernels; i++) {
        m->launches_block = i >= 500 && i % 5 == 0;
        launch(m, 100 * LL_US);
    }
}

TEST(nor_are_first_launches_that_load_their_kernel)
{
    assert_between(compare(loading_kernels, 2000).speed, 0.994, 1);
}

/* After a while, copies and event records come to take most of the queue. */
static void crowded_queue(struct machine *m, uint64_t depth)
{
    one_kernel(m, 100 * LL_US);
    for (; m->depth > (int64_t)depth; m->depth--)
        launch(m, 100 * LL_US);
    one_kernel(m, 100 * LL_US);
}

TEST(a_queue_that_holds_few_kernels_is_not_run_dry)
{
    for (uint64_t depth = 1; depth < 300; depth += 1 + depth / 4)
        assert_between(compare(crowded_queue, depth).speed, 0.99, 1);
}

/* Stretches of launches of any length, host work, and waits for the device. */
static void anything(struct machine *m, uint64_t seed)
{
    for (uint64_t i = 0; i < 200; i++) {
        uint64_t dice = ll_hash(ll_hash(seed, i), 1);
        int64_t length = LL_US << (dice >> 8) % 11;
        for (uint64_t n = (dice >> 16) % 4000; n; n--)
            launch(m, length);
        m->now += dice >> 32 & 1 ? LL_US << (dice >> 40) % 20 : 0;
        if (dice >> 33 & 1)
            synchronize(m);
    }
}

TEST(no_program_loses_more_than_the_budget)
{
    for (uint64_t seed = 0; seed < 30; seed++)
        assert_between(compare(anything, seed).speed, 0.995, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_queue_is_rested_through_at_full_speed),
        cmocka_unit_test(so_is_one_of_long_and_short_kernels),
        cmocka_unit_test(launches_that_block_are_not_taken_for_a_queue),
        cmocka_unit_test(nor_are_first_launches_that_load_their_kernel),
        cmocka_unit_test(a_queue_that_holds_few_kernels_is_not_run_dry),
        cmocka_unit_test(no_program_loses_more_than_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
