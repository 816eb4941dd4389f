/* How long hashes are cut into launches, on a simulated device. */
#include "formats/kdf/pace.h"
#include "unit.h"

enum { LAUNCHES = 12 };

/* Runs some launches whose time grows with the width, and gives the last one's. */
static int64_t settle(struct audit_pace *pace, uint64_t width, int64_t step_ns)
{
    int64_t ns = 0;
    for (int i = 0; i < LAUNCHES; i++) {
        uint32_t steps = audit_pace_steps(pace, width);
        ns = (int64_t)(steps * width) * step_ns;
        assert_between(ns, 1, AUDIT_PACE_LONGEST_NS * 1.5);
        audit_pace_learn(pace, steps, ns);
    }
    return ns;
}

TEST(launches_settle_and_stay_bounded_as_the_batch_changes)
{
    static const uint64_t widths[] = {1, 1000, 1400, 3, 100000, 70};
    struct audit_pace pace = {0};
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        assert_between(settle(&pace, widths[i], 30), AUDIT_PACE_LONGEST_NS / 4.0,
                       AUDIT_PACE_LONGEST_NS);
}

TEST(one_slow_launch_shortens_the_next)
{
    struct audit_pace pace = {0};
    int64_t ns = settle(&pace, 100, 30);
    uint32_t steps = audit_pace_steps(&pace, 100);
    audit_pace_learn(&pace, steps, ns * 16);
    assert_between(audit_pace_steps(&pace, 100), steps / 32.0, steps / 4.0);
}

TEST(a_step_longer_than_the_limit_still_runs)
{
    struct audit_pace pace = {0};
    audit_pace_learn(&pace, audit_pace_steps(&pace, 1), INT64_C(100) * AUDIT_PACE_LONGEST_NS);
    assert_int_equal(audit_pace_steps(&pace, 1000), 1);
}

TEST(short_hashes_say_little_about_long_ones)
{
    struct audit_pace pace = {0};
    for (int i = 0; i < LAUNCHES; i++) {
        audit_pace_steps(&pace, 1);
        audit_pace_learn(&pace, 2, 0);
    }
    assert_between(audit_pace_steps(&pace, 1), 2, 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_settle_and_stay_bounded_as_the_batch_changes),
        cmocka_unit_test(one_slow_launch_shortens_the_next),
        cmocka_unit_test(a_step_longer_than_the_limit_still_runs),
        cmocka_unit_test(short_hashes_say_little_about_long_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
