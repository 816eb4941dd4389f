/* Which rank moves where, in made-up jobs. */
#include "unit.h"

#include "base/clock.h"
#include "engine/spread.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct ll_seat seat_of(const char *word, uint32_t now_us)
{
    enum { LONG_AGO_US = 20000 };
    return (struct ll_seat){.at_us = word[1] == 'c' ? now_us - LONG_AGO_US : now_us,
                            .core = (uint16_t)(word[0] - '0'),
                            .node = word[1] == 'f',
                            .taken = word[1] != 's'};
}

/* Each rank is a core's digit, then: y yielding, c computing, s asleep, or f on a far node. The
 * first one chooses, among cores 0 to 3. */
static int choice_at(uint32_t now_us, const char *ranks, bool apart)
{
    struct ll_job *job = calloc(1, sizeof *job);
    assert_non_null(job);
    for (size_t at = 0; at < strlen(ranks); at += 3)
        job->process[job->processes++].seat = seat_of(ranks + at, now_us + (uint32_t)at);
    job->ranks = (int)job->processes;
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    for (int core = 0; core < 4; core++)
        CPU_SET(core, &allowed);
    int core = ll_spread_choose(job, job->process[0].seat, &allowed, apart);
    free(job);
    return core;
}

static int choice(const char *ranks)
{
    return choice_at(1000000, ranks, false);
}

static int choice_when_apart(const char *ranks)
{
    return choice_at(1000000, ranks, true);
}

TEST(a_rank_goes_to_the_core_with_the_fewest)
{
    assert_int_equal(choice("0y 0y 0y 1y"), 1);
    assert_int_equal(choice("2y 2y 2y 2y 0y 0y 3y 1y 1y"), 3);
    assert_int_equal(choice("0y 0y 0y 0y 0y 1y 1y 1y"), 1);
}

TEST(a_difference_of_one_is_left)
{
    assert_int_equal(choice("0y 0y 1y"), -1);
    assert_int_equal(choice("0y 0y 0y 1y 1y"), -1);
    assert_int_equal(choice("1y 0y 0y 0y"), -1);
}

TEST(only_ranks_that_yield_now_are_reason_to_leave)
{
    assert_int_equal(choice("0y 0y 0c 1y"), -1);
    assert_int_equal(choice("0y 0y 0s 1y"), -1);
}

TEST(a_computing_rank_holds_its_seat_and_one_that_has_slept_may_be_anywhere)
{
    assert_int_equal(choice("0y 0y 0y 1y 1c"), -1);
    assert_int_equal(choice("0y 0y 0y 1y 0s"), -1);
    assert_int_equal(choice("0y 0y 0y 0y 1y 1s"), 1);
}

TEST(the_target_is_near_allowed_and_seen_to_be_free)
{
    assert_int_equal(choice("0y 0y 0y 1f"), -1);
    assert_int_equal(choice("0y 0y 0y 4y"), -1);
    assert_int_equal(choice("0y 0y 0y 1c"), -1);
    assert_int_equal(choice("0y 0y 0y 0y"), -1);
}

TEST(ranks_that_are_apart_move_only_to_under_half_as_many)
{
    assert_int_equal(choice_when_apart("0y 0y 0y 1y"), 1);
    assert_int_equal(choice_when_apart("0y 0y 0y 0y 0y 1y 1y"), 1);
    assert_int_equal(choice_when_apart("0y 0y 0y 0y 1y 1y"), -1);
    assert_int_equal(choice_when_apart("0y 0y 0y 0y 0y 1y 1y 1y"), -1);
    assert_int_equal(choice_when_apart("0y 0y 1y"), -1);
}

/* In a job of this process and a child, which is a rank if `world` is not 0. */
static bool spans_sessions(bool child_starts_one, int world)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (!child)
        _exit(child_starts_one && setsid() < 0);
    /* It keeps its session until it is reaped. */
    siginfo_t ended;
    assert_int_equal(waitid(P_PID, (id_t)child, &ended, WEXITED | WNOWAIT), 0);
    struct ll_job *job = calloc(1, sizeof *job);
    assert_non_null(job);
    job->processes = job->process[0].world = 2;
    job->process[0].pid = getpid();
    job->process[1].pid = child;
    job->process[1].world = world;
    bool spans = ll_spread_spans_sessions(job);
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_false(ll_spread_spans_sessions(job));
    free(job);
    return spans;
}

TEST(only_another_ranks_session_counts)
{
    assert_true(spans_sessions(true, 2));
    assert_false(spans_sessions(false, 2));
    assert_false(spans_sessions(true, 0));
}

TEST(times_may_wrap)
{
    assert_int_equal(choice_at(UINT32_MAX - 4, "0y 0y 0y 1y", false), 1);
    assert_int_equal(choice_at(4, "0y 0y 0y 1c", false), -1);
}

TEST(moves_that_are_undone_become_rare_and_recover)
{
    struct ll_spread spread = {0};
    int moves = 0;
    for (int64_t now = LL_S; now < 21 * LL_S; now = spread.next_move + LL_MS, moves++)
        ll_spread_moved(&spread, now);
    assert_between(moves, 20, 30);
    ll_spread_moved(&spread, 60 * LL_S);
    assert_between(spread.next_move - 60 * LL_S, LL_MS, 5 * LL_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_goes_to_the_core_with_the_fewest),
        cmocka_unit_test(a_difference_of_one_is_left),
        cmocka_unit_test(only_ranks_that_yield_now_are_reason_to_leave),
        cmocka_unit_test(a_computing_rank_holds_its_seat_and_one_that_has_slept_may_be_anywhere),
        cmocka_unit_test(the_target_is_near_allowed_and_seen_to_be_free),
        cmocka_unit_test(ranks_that_are_apart_move_only_to_under_half_as_many),
        cmocka_unit_test(only_another_ranks_session_counts),
        cmocka_unit_test(times_may_wrap),
        cmocka_unit_test(moves_that_are_undone_become_rare_and_recover),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
