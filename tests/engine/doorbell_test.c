/* The doorbell, between two processes that share a job. */
#include "unit.h"

#include "base/clock.h"
#include "engine/job/job.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 20000 };

TEST(only_the_named_bit_and_channel_wake)
{
    struct ll_doorbell bell = {0};
    struct ll_listener listener = {.bell = &bell, .bit = ll_doorbell_bit(3)};
    ll_doorbell_arm(&listener);
    ll_doorbell_ring(&bell, LL_CHANNEL_DIRECT, ll_doorbell_bit(4));
    ll_doorbell_ring(&bell, LL_CHANNEL_GROUP, LL_EVERYONE);
    assert_false(ll_doorbell_sleep(&listener, ll_now() + LL_MS));
    ll_doorbell_ring(&bell, LL_CHANNEL_DIRECT, ll_doorbell_bit(35));
    assert_true(ll_doorbell_sleep(&listener, ll_now() + LL_MS));
}

TEST(a_sleeper_learns_when_it_was_rung)
{
    struct ll_doorbell bell = {0};
    int64_t before = ll_now();
    ll_doorbell_wake(&bell, LL_EVERYONE);
    int64_t after = ll_now(), woke = after + LL_S;
    assert_between(ll_doorbell_rung_at(&bell, before, woke), before, after);
    assert_int_equal(ll_doorbell_rung_at(&bell, after + 1, woke), woke);
    assert_int_equal(ll_doorbell_rung_at(&bell, 1, before - 1), before - 1);
}

/* Passes a counter back and forth. Returns false if a wake-up is lost. */
static bool play(struct ll_job *job, int side)
{
    struct ll_listener listener = {.bell = &job->bell, .bit = ll_doorbell_bit(side)};
    for (int turn = side; turn < ROUNDS; turn += 2) {
        for (ll_doorbell_arm(&listener); job->ranks != turn; ll_doorbell_arm(&listener))
            if (!ll_doorbell_sleep(&listener, ll_now() + 30 * LL_S))
                return false;
        atomic_store_explicit(&job->ranks, turn + 1, memory_order_release);
        ll_doorbell_ring(&job->bell, LL_CHANNEL_DIRECT, ll_doorbell_bit(!side));
    }
    return true;
}

TEST(no_ring_is_lost)
{
    struct ll_job_handle first, second;
    assert_int_equal(ll_job_create(&first), 0);
    pid_t child = fork();
    if (!child)
        _exit(ll_job_open(&second, first.address) || !play(second.job, 1));
    assert_true(play(first.job, 0));
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

TEST(an_address_from_another_host_opens_nothing)
{
    struct ll_job_handle job, other;
    assert_int_equal(ll_job_create(&job), 0);
    job.address[strlen(job.address) - 1] = 'z';
    assert_int_equal(ll_job_open(&other, job.address), -ENOENT);
    assert_int_equal(ll_job_open(&other, "rubbish"), -EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_named_bit_and_channel_wake),
        cmocka_unit_test(a_sleeper_learns_when_it_was_rung),
        cmocka_unit_test(no_ring_is_lost),
        cmocka_unit_test(an_address_from_another_host_opens_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
