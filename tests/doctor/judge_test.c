/* The doctor's judgement of measurements that no test host can be made to give, and CPU lists. */
#include "unit.h"

#include "base/clock.h"
#include "cmd/doctor/judge.h"

static struct ll_facts facts;
static struct ll_findings findings;

static void start_healthy(void)
{
    memset(&facts, 0, sizeof facts);
    ll_cpus_parse("0-3", &facts.host.allowed);
    facts.host.online = 4;
}

static int judge(void)
{
    ll_judge(&facts, &findings);
    return findings.count;
}

/* For sleeps of 50 us, 180 us, 1 ms and 20 ms. */
static int judge_work(const double ratios[4], double low_share, int pairs)
{
    static const int64_t lengths[] = {50 * LL_US, 180 * LL_US, LL_MS, 20 * LL_MS};
    start_healthy();
    for (int i = 0; i < 4; i++)
        facts.sleeps.after[facts.sleeps.after_count++] =
            (struct ll_work_after_sleep){2, lengths[i], ratios[i], ratios[i] * low_share, pairs};
    return judge();
}

TEST(slow_work_gets_the_longest_harmless_nap)
{
    assert_int_equal(judge_work((double[]){1, 1.05, 3, 4}, 0.9, 11), 1);
    assert_string_equal(findings.item[0].id, "slow-after-sleep");
    assert_mentions(findings.item[0].message, "first at a length of 1.00 ms");
    assert_mentions(findings.item[0].message, "4.0 times");
    assert_mentions(findings.item[0].advice, "--max-nap 180us");
    assert_int_equal(judge_work((double[]){2, 2, 3, 4}, 0.9, 11), 1);
    assert_mentions(findings.item[0].advice, "--wait spin");
}

TEST(weak_evidence_of_slow_work_is_no_finding)
{
    assert_int_equal(judge_work((double[]){1, 1, 1.1, 1.3}, 1, 11), 0);
    assert_int_equal(judge_work((double[]){3, 1, 1, 1}, 0.9, 11), 0);
    assert_int_equal(judge_work((double[]){1, 1, 2, 2}, 0.5, 11), 0);
    assert_int_equal(judge_work((double[]){1, 1, 3, 4}, 0.9, 2), 0);
}

TEST(sleeps_are_not_judged_while_no_cpu_is_free)
{
    assert_int_equal(judge_work((double[]){1, 1, 3, 4}, 0.9, 11), 1);
    facts.host.runnable = 4;
    assert_int_equal(judge(), 0);
}

static int judge_lateness(int64_t own, int64_t by_select)
{
    start_healthy();
    facts.sleeps.late[0] = (struct ll_late_sleep){LL_SLEEP_AUTO, LL_MS, own, own, 15};
    facts.sleeps.late[1] = (struct ll_late_sleep){LL_SLEEP_SELECT, LL_MS, by_select, by_select, 15};
    facts.sleeps.late_count = 2;
    return judge();
}

TEST(late_wakeups_name_a_better_call_if_there_is_one)
{
    assert_int_equal(judge_lateness(40 * LL_US, 900 * LL_US), 0);
    assert_int_equal(judge_lateness(900 * LL_US, 950 * LL_US), 1);
    assert_string_equal(findings.item[0].id, "late-wakeup");
    assert_mentions(findings.item[0].advice, "--wait spin");
    assert_int_equal(judge_lateness(900 * LL_US, 90 * LL_US), 1);
    assert_mentions(findings.item[0].advice, "--sleep-call select");
}

TEST(a_containers_default_shm_is_small)
{
    start_healthy();
    facts.host.shm_bytes = 1 << 30;
    assert_int_equal(judge(), 0);
    facts.host.shm_bytes = 64 << 20;
    assert_int_equal(judge(), 1);
    assert_string_equal(findings.item[0].id, "small-shm");
}

TEST(cpu_lists_come_back_as_the_kernel_writes_them)
{
    cpu_set_t cpus;
    assert_true(ll_cpus_parse(" 8, 0-2,3 ,1023\r\n", &cpus));
    assert_string_equal(ll_cpus_label(&cpus).text, "0-3,8,1023");
    static const char *const bad[] = {"",    "1,", "-1",   "3-1",          "1-",
                                      "0 1", "x",  "1024", "0-99999999999"};
    for (size_t i = 0; i < LL_COUNT(bad); i++) {
        assert_false(ll_cpus_parse(bad[i], &cpus));
        assert_int_equal(CPU_COUNT(&cpus), 0);
    }
}

TEST(the_longest_cpu_list_fits_its_label)
{
    cpu_set_t cpus, again;
    CPU_ZERO(&cpus);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (cpu % 3)
            CPU_SET(cpu, &cpus);
    assert_true(ll_cpus_parse(ll_cpus_label(&cpus).text, &again));
    assert_true(CPU_EQUAL(&cpus, &again));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slow_work_gets_the_longest_harmless_nap),
        cmocka_unit_test(weak_evidence_of_slow_work_is_no_finding),
        cmocka_unit_test(sleeps_are_not_judged_while_no_cpu_is_free),
        cmocka_unit_test(late_wakeups_name_a_better_call_if_there_is_one),
        cmocka_unit_test(a_containers_default_shm_is_small),
        cmocka_unit_test(cpu_lists_come_back_as_the_kernel_writes_them),
        cmocka_unit_test(the_longest_cpu_list_fits_its_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
