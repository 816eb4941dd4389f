/* Which periods of a wait count as a flow of data, and so speak against a deadlock. */
#include "hook/record/board.h"
#include "unit.h"

/* '#' is a period with many moves, and one that counts. */
static void expect(const char *periods, const char *flows)
{
    struct hook_shown shown = {0};
    for (size_t i = 0; periods[i]; i++) {
        shown.moves = periods[i] == '#' ? 100 : 2;
        assert_int_equal(hook_shown_flowed(&shown), flows[i] == '#');
    }
}

TEST(steady_and_fitful_flows_count)
{
    expect("###.#...#....#", "###.#...#....#");
}

TEST(a_lone_burst_in_a_long_calm_does_not)
{
    expect("........#........#.", "...................");
}

TEST(a_flow_that_begins_late_counts_from_its_second_period)
{
    expect("........###", ".........##");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_and_fitful_flows_count),
        cmocka_unit_test(a_lone_burst_in_a_long_calm_does_not),
        cmocka_unit_test(a_flow_that_begins_late_counts_from_its_second_period),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
