/* Cores and cgroup quotas, read from made-up machines. */
#include "unit.h"

#include "base/host.h"
#include "engine/job/self.h"
#include "engine/supply.h"

#include <ftw.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char root[32];

static int create(void **state)
{
    (void)state;
    snprintf(root, sizeof root, "machine-XXXXXX");
    return !mkdtemp(root);
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *walk)
{
    (void)file, (void)type, (void)walk;
    return remove(path);
}

static int destroy(void **state)
{
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

TEST(version_2_takes_the_tightest_ancestor)
{
    put("proc/self/cgroup", "0::/jobs/7\n");
    put("sys/fs/cgroup/jobs/7/cpu.max", "max 100000\n");
    assert_between(ll_host_quota(root), 0, 0);
    put("sys/fs/cgroup/cpu.max", "400000 100000\n");
    put("sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
    assert_between(ll_host_quota(root), 1.5, 1.5);
}

TEST(version_1_in_a_container)
{
    put("proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/not/mounted/here\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_between(ll_host_quota(root), 0, 0);
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    assert_between(ll_host_quota(root), 0.5, 0.5);
}

TEST(demand_is_held_against_both)
{
    const struct {
        struct ll_supply supply;
        bool starved, throttled;
    } cases[] = {
        {{.cores = 8, .ranks = 8}, false, false},
        {{.cores = 2, .ranks = 8}, true, false},
        {{.cores = 2, .threads = 3}, true, false},
        {{.cores = 64, .quota = 2, .ranks = 8}, true, true},
        {{.cores = 64, .quota = 8, .ranks = 8}, false, false},
        {{.cores = 64, .quota = 0.5}, true, true},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct ll_rules rules = {0};
        ll_supply_judge(cases[i].supply, &rules);
        assert_int_equal(rules.starved, cases[i].starved);
        assert_int_equal(rules.throttled, cases[i].throttled);
    }
}

TEST(steady_preemption_counts_and_a_burst_does_not)
{
    const int64_t ms = 1000000;
    struct ll_preemption seen = {0};
    assert_false(ll_preemption_update(&seen, 0, 1000 * ms));
    assert_false(ll_preemption_update(&seen, 9, 1020 * ms));
    assert_false(ll_preemption_update(&seen, 9, 1040 * ms));
    assert_false(ll_preemption_update(&seen, 12, 1060 * ms));
    assert_true(ll_preemption_update(&seen, 15, 1080 * ms));
    assert_true(ll_preemption_update(&seen, 15, 2000 * ms));
    assert_false(ll_preemption_update(&seen, 15, 4000 * ms));
}

TEST(a_pause_that_no_other_thread_had_was_stolen)
{
    int64_t before = 0;
    assert_false(ll_pause_was_stolen(&before, 0, 2 * LL_MS)); /* a kernel that does not say */
    assert_false(ll_pause_was_stolen(&before, 2 * LL_MS, 2 * LL_MS));
    assert_true(ll_pause_was_stolen(&before, 2 * LL_MS + 50 * LL_US, 2 * LL_MS));
    assert_false(ll_pause_was_stolen(&before, 5 * LL_MS, 3 * LL_MS));
}

TEST(time_queued_grows_beside_a_rival)
{
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    int64_t before = ll_time_queued(), end = ll_now() + 200 * LL_MS;
    pid_t rival = fork();
    while (ll_now() < end)
        sched_yield();
    if (!rival)
        _exit(0);
    waitpid(rival, NULL, 0);
    sched_setaffinity(0, sizeof all, &all);
    if (access("/proc/thread-self/schedstat", R_OK))
        skip();
    assert_true(ll_time_queued() - before > 20 * LL_MS);
}

TEST(a_ranks_pool_needs_cores_only_while_it_is_in_use)
{
    struct ll_rules rules = {0};
    ll_self_enter_ranks(0, 1);
    ll_supply_note_workers(ll_host_cores(), 2 * LL_S);
    ll_supply_judge(ll_supply_read(1, LL_S), &rules);
    assert_true(rules.starved);
    struct ll_supply later = ll_supply_read(1, 3 * LL_S);
    ll_self_leave_ranks();
    assert_int_equal(later.ranks, 1);
    assert_int_equal(later.workers, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(version_2_takes_the_tightest_ancestor, create, destroy),
        cmocka_unit_test_setup_teardown(version_1_in_a_container, create, destroy),
        cmocka_unit_test(steady_preemption_counts_and_a_burst_does_not),
        cmocka_unit_test(demand_is_held_against_both),
        cmocka_unit_test(a_pause_that_no_other_thread_had_was_stolen),
        cmocka_unit_test(time_queued_grows_beside_a_rival),
        cmocka_unit_test(a_ranks_pool_needs_cores_only_while_it_is_in_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
