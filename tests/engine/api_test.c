/* The public wait API on the real clock. No test here judges a speed. */
#include "unit.h"

#include <errno.h>
#include <lull/wait.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>

#define MS INT64_C(1000000)

static int is_past(void *time)
{
    return lull_now() >= *(int64_t *)time;
}

static int answer(void *value)
{
    return *(int *)value;
}

static int wait_for(int64_t length)
{
    int64_t end = lull_now() + length;
    struct lull_work work = {.size = sizeof work, .key = (uint64_t)length};
    return lull_wait(is_past, &end, &work) || lull_now() < end;
}

static struct lull_wait_stats stats(void)
{
    struct lull_wait_stats now = {.size = sizeof now};
    assert_int_equal(lull_wait_stats(&now), 0);
    return now;
}

TEST(finished_work_is_no_wait)
{
    int64_t before = stats().waits;
    assert_int_equal(lull_wait(answer, &(int){1}, NULL), 0);
    assert_int_equal(stats().waits, before);
}

TEST(the_callbacks_error_comes_back)
{
    assert_int_equal(lull_wait(answer, &(int){-EIO}, NULL), -EIO);
}

TEST(a_timeout_ends_the_wait)
{
    int64_t start = lull_now();
    struct lull_work work = {.size = sizeof work, .timeout_ns = 20 * MS, .expected_ns = 9000 * MS};
    assert_int_equal(lull_wait(answer, &(int){0}, &work), -ETIMEDOUT);
    assert_true(lull_now() - start >= 20 * MS);
    assert_mentions(lull_error(), "20.0 ms");
}

TEST(bad_arguments_are_named)
{
    assert_int_equal(lull_wait(NULL, NULL, NULL), -EINVAL);
    assert_int_equal(lull_wait(answer, &(int){1}, &(struct lull_work){0}), -EINVAL);
    assert_mentions(lull_error(), "size");
    struct lull_work negative = {.size = sizeof negative, .timeout_ns = -1};
    assert_int_equal(lull_wait(answer, &(int){1}, &negative), -EINVAL);
    assert_int_equal(lull_set("wiat", "spin"), -ENOENT);
    assert_mentions(lull_error(), "did you mean 'wait'");
}

TEST(shorter_structs_are_respected)
{
    struct lull_work work = {.size = offsetof(struct lull_work, timeout_ns), .timeout_ns = -1};
    assert_int_equal(lull_wait(answer, &(int){1}, &work), 0);
    struct lull_wait_stats part = {.size = offsetof(struct lull_wait_stats, waited_ns),
                                   .waited_ns = -7};
    assert_int_equal(lull_wait_stats(&part), 0);
    assert_int_equal(part.waited_ns, -7);
}

TEST(the_mode_decides_whether_it_sleeps)
{
    int64_t before = stats().given_back_ns;
    assert_int_equal(lull_set("wait", "spin"), 0);
    assert_int_equal(wait_for(50 * MS), 0);
    assert_int_equal(stats().given_back_ns, before);
    assert_int_equal(lull_set("wait", "auto"), 0);
    assert_int_equal(wait_for(200 * MS), 0);
    assert_true(stats().given_back_ns > before);
}

static void ignore(int signal)
{
    (void)signal;
}

TEST(every_sleep_call_outlasts_signals_and_leaves_no_trace)
{
    static const char *const calls[] = {"nanosleep", "usleep", "select", "poll",
                                        "futex",     "busy",   "auto"};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    prctl(PR_SET_TIMERSLACK, 12345UL, 0, 0, 0);
    assert_int_equal(lull_set("fixed-sleep", "20ms"), 0);
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        assert_int_equal(lull_set("sleep-call", calls[i]), 0);
        int64_t start = lull_now(), before = stats().given_back_ns;
        errno = EDOM;
        assert_int_equal(wait_for(15 * MS), 0);
        assert_int_equal(errno, EDOM);
        assert_true(lull_now() - start >= 20 * MS);
        assert_int_equal(stats().given_back_ns == before, !strcmp(calls[i], "busy"));
    }
    assert_int_equal(prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0), 12345);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    assert_int_equal(lull_set("fixed-sleep", "0"), 0);
}

enum { THREADS = 16, WAITS_EACH = 20 };

static int is_third_call(void *calls)
{
    return ++*(int *)calls == 3;
}

static void *wait_often(void *failures)
{
    for (int i = 0; i < WAITS_EACH; i++)
        *(int *)failures += lull_wait(is_third_call, &(int){0}, NULL) != 0;
    return NULL;
}

TEST(many_threads_are_counted_exactly)
{
    pthread_t threads[THREADS];
    int failures[THREADS] = {0};
    int64_t before = stats().waits;
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, wait_often, &failures[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(failures[i], 0);
    }
    assert_int_equal(stats().waits - before, THREADS * WAITS_EACH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finished_work_is_no_wait),
        cmocka_unit_test(the_callbacks_error_comes_back),
        cmocka_unit_test(a_timeout_ends_the_wait),
        cmocka_unit_test(bad_arguments_are_named),
        cmocka_unit_test(shorter_structs_are_respected),
        cmocka_unit_test(the_mode_decides_whether_it_sleeps),
        cmocka_unit_test(every_sleep_call_outlasts_signals_and_leaves_no_trace),
        cmocka_unit_test(many_threads_are_counted_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
