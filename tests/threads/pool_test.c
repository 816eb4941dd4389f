/* The pools' policy, in simulated time. */
#include "unit.h"

#include "engine/policy/pool.h"

#define STOCK (200 * LL_MS)
#define WAKE_UP (32 * LL_US)

enum neighbour { NONE, ALWAYS, WHILE_SPINNING, FAINT_WHILE_SLEEPING };

struct world {
    struct ll_pool_policy policy;
    struct ll_rules rules;
    struct ll_pool_evidence evidence; /* gathered since the last look */
    struct ll_pool_pace pace;
    enum neighbour neighbour;
    int64_t now, preemptions, wanted, queued;
    int64_t lost, spun, without_spin; /* since play() began */
    int readings;
};

static struct world new_world(void)
{
    return (struct world){.rules = {.budget = 0.005, .max_sleep = LL_FOREVER},
                          .evidence = {.threads = 2, .cores = 2},
                          .now = LL_S};
}

static void look(struct world *world)
{
    struct ll_pool_evidence *evidence = &world->evidence;
    if (ll_pool_wants_times(&world->policy, world->preemptions, world->now)) {
        evidence->cost = 40 * LL_US * evidence->threads;
        ll_pool_add_thread(
            evidence, (struct ll_thread_times){0},
            (struct ll_thread_times){world->wanted - world->queued, world->queued, 1});
        world->wanted = world->queued = 0;
        world->readings++;
    }
    world->pace = ll_pool_decide(&world->policy, &world->rules, evidence, STOCK, world->now);
    world->preemptions = 0;
    *evidence = (struct ll_pool_evidence){.threads = evidence->threads,
                                          .rivals = evidence->rivals,
                                          .cores = evidence->cores,
                                          .yields = evidence->yields,
                                          .quota = evidence->quota};
}

/* A call to the pool, after which its worker has nothing to do for `gap`. */
static void call(struct world *world, int64_t gap)
{
    if (world->now >= world->pace.next_look)
        look(world);
    int64_t spin = world->pace.spin;
    bool contended = world->neighbour == ALWAYS || (world->neighbour != NONE && spin);
    /* A spinning team stops whenever one of its threads has lost its core. */
    int64_t queued = contended ? gap : world->neighbour == FAINT_WHILE_SLEEPING ? gap / 8 : 0;
    gap += queued;
    world->now += gap;
    world->lost += gap > spin ? WAKE_UP : 0;
    world->spun += ll_min(gap, spin);
    world->without_spin += spin ? 0 : gap;
    world->wanted += gap;
    world->queued += queued;
    world->evidence.meetings++;
    world->preemptions += contended;
    world->evidence.ran += gap + ll_min(gap, spin);
    world->evidence.count[ll_pool_bin(gap)]++;
    world->evidence.time[ll_pool_bin(gap)] += gap;
}

/* Bursts of so many brief gaps and one other. */
static void play(struct world *world, int brief, int64_t gap, int64_t length)
{
    world->lost = world->spun = world->without_spin = world->readings = 0;
    for (int64_t end = world->now + length; world->now < end; call(world, gap))
        for (int i = 0; i < brief; i++)
            call(world, 60 * LL_US);
}

TEST(wake_ups_stay_within_the_budget_for_any_gaps)
{
    for (int brief = 0; brief < 100; brief = 3 * brief + 1) {
        for (int64_t gap = LL_US; gap < 100 * LL_MS; gap += gap / 7) {
            struct world world = new_world();
            play(&world, brief, gap, 2 * LL_S);
            assert_between(world.lost, 0, 0.005 * 2.05 * LL_S);
        }
    }
}

TEST(a_pool_spins_within_a_burst_and_sleeps_between_them)
{
    struct world world = new_world();
    play(&world, 9, 10 * LL_MS, LL_S);
    play(&world, 9, 10 * LL_MS, LL_S);
    assert_between(world.pace.spin, 60 * LL_US, 200 * LL_US);
    assert_between(world.spun, 0, 0.08 * LL_S);
}

TEST(a_new_phase_cannot_spend_what_a_long_idle_one_saved)
{
    struct world world = new_world();
    play(&world, 0, LL_S, 1000 * LL_S);
    play(&world, 0, 300 * LL_US, LL_S);
    assert_between(world.lost, 0, 0.012 * LL_S);
    assert_between(world.pace.spin, 300 * LL_US, STOCK);
}

TEST(a_wide_pool_is_dearer_to_wake)
{
    struct world narrow = new_world(), wide = new_world();
    wide.evidence.threads = wide.evidence.cores = 64;
    play(&narrow, 0, 10 * LL_MS, LL_S);
    play(&wide, 0, 10 * LL_MS, LL_S);
    assert_true(narrow.pace.spin < LL_MS && wide.pace.spin > 10 * LL_MS);
}

TEST(the_pace_follows_a_neighbour_within_200_ms)
{
    struct world world = new_world();
    for (int64_t stay = 300 * LL_MS; stay < 3 * LL_S; stay += 413 * LL_MS) {
        world.neighbour = NONE;
        play(&world, 0, 60 * LL_US, stay);
        assert_between(world.without_spin, 0, 100 * LL_MS);
        world.neighbour = ALWAYS;
        play(&world, 0, 60 * LL_US, stay);
        assert_between(world.without_spin, stay - 150 * LL_MS, stay + LL_MS);
        assert_true(world.pace.short_of_cores);
    }
}

static int64_t spin_beside_a_neighbour(int64_t gap, bool yields)
{
    struct world world = new_world();
    world.neighbour = ALWAYS;
    world.evidence.yields = yields;
    play(&world, 0, gap, LL_S);
    assert_true(world.pace.short_of_cores);
    return world.pace.spin;
}

TEST(a_crowded_pool_sleeps_only_if_its_wake_ups_cost_less_than_its_queuing)
{
    assert_between(spin_beside_a_neighbour(5 * LL_US, false), 10 * LL_US, STOCK);
    assert_int_equal(spin_beside_a_neighbour(100 * LL_US, false), 0);
    assert_between(spin_beside_a_neighbour(100 * LL_US, true), 200 * LL_US, STOCK);
    assert_int_equal(spin_beside_a_neighbour(2 * LL_MS, true), 0);
}

TEST(more_neighbours_do_not_make_sleep_pay_for_threads_that_yield)
{
    struct world world = new_world();
    world.evidence.yields = true;
    world.neighbour = ALWAYS;
    for (int i = 0; i < 5000; i++) {
        call(&world, 20 * LL_US);
        world.queued += 400 * LL_US;
    }
    assert_int_equal(world.without_spin, 0);
}

TEST(a_busy_pool_spins_while_a_teammate_is_off_its_core)
{
    struct world world = new_world();
    for (int i = 0; i < 200; i++) {
        world.neighbour = NONE;
        play(&world, 0, 5 * LL_US, 4 * LL_MS);
        world.neighbour = ALWAYS;
        call(&world, LL_MS);
        world.queued += LL_MS; /* for all of that gap */
    }
    assert_between(world.pace.spin, 2 * LL_MS, STOCK);
}

TEST(a_daemons_time_slice_changes_next_to_nothing)
{
    struct world world = new_world();
    int64_t without_spin = 0;
    for (int i = 0; i < 100; i++) {
        world.neighbour = ALWAYS;
        play(&world, 0, 60 * LL_US, 4 * LL_MS);
        without_spin += world.without_spin;
        world.neighbour = NONE;
        play(&world, 0, 60 * LL_US, 200 * LL_MS + i * LL_MS);
        without_spin += world.without_spin;
    }
    assert_between(without_spin, 0, 0.005 * (double)world.now);
}

TEST(crowding_that_sleep_hides_is_believed_for_ever_longer)
{
    struct world world = new_world();
    world.neighbour = WHILE_SPINNING;
    play(&world, 0, 60 * LL_US, 10 * LL_S);
    assert_between(world.without_spin, 9.5 * LL_S, 10 * LL_S);
}

TEST(a_try_at_spinning_beside_a_hidden_neighbour_is_brief)
{
    struct world world = new_world();
    world.neighbour = WHILE_SPINNING;
    play(&world, 0, 60 * LL_US, 500 * LL_MS);
    assert_between(world.without_spin, 460 * LL_MS, 501 * LL_MS);
}

TEST(a_neighbour_that_sleeps_too_is_seen_to_go)
{
    struct world world = new_world();
    world.neighbour = FAINT_WHILE_SLEEPING;
    play(&world, 0, 60 * LL_US, 3 * LL_S);
    assert_between(world.without_spin, 2.9 * LL_S, 3.01 * LL_S);
    world.neighbour = NONE;
    play(&world, 0, 60 * LL_US, LL_S);
    assert_between(world.without_spin, 0, 100 * LL_MS);
}

TEST(crowding_is_believed_at_once_while_rivals_outnumber_the_cores)
{
    struct world world = new_world();
    world.neighbour = WHILE_SPINNING;
    world.evidence.rivals = 2;
    play(&world, 0, 60 * LL_US, 300 * LL_MS);
    assert_between(world.without_spin, 285 * LL_MS, 301 * LL_MS);
    world.neighbour = NONE;
    world.evidence.rivals = 0;
    play(&world, 0, 60 * LL_US, 100 * LL_MS);
    assert_true(world.pace.spin > 0);
}

TEST(a_quiet_pool_has_its_threads_read_only_at_its_start)
{
    struct world world = new_world();
    play(&world, 0, 60 * LL_US, 10 * LL_S);
    assert_int_equal(world.readings, 2);
}

TEST(waking_an_idle_core_is_not_standing_in_line)
{
    struct ll_pool_evidence evidence = {0};
    ll_pool_add_thread(&evidence, (struct ll_thread_times){0},
                       (struct ll_thread_times){20 * LL_MS, 4 * LL_MS, 400});
    assert_int_equal(evidence.queued, 0);
}

TEST(a_quota_stops_the_spinning_only_if_it_could_run_out)
{
    struct world world = new_world();
    world.evidence.quota = 2;
    play(&world, 0, LL_MS, LL_S);
    assert_int_equal(world.without_spin, 0);
    world.evidence.stopped = true; /* by other processes in its cgroup */
    play(&world, 0, LL_MS, LL_S / 2);
    assert_int_equal(world.pace.spin, 0);
    world = new_world();
    world.evidence.quota = 1;
    play(&world, 0, LL_MS, LL_S);
    assert_between(world.without_spin, 0.98 * LL_S, LL_S);
}

TEST(a_quota_is_not_spent_on_wake_ups_that_cost_more_than_the_spins)
{
    struct world world = new_world();
    world.evidence.quota = 1;
    play(&world, 0, 3 * LL_US, LL_S / 4);
    assert_between(world.pace.spin, 3 * LL_US, 50 * LL_US);
    assert_true(world.pace.short_of_cores);
}

TEST(rivals_shorten_the_spin_only_if_the_cores_are_too_few)
{
    struct world world = new_world();
    world.evidence.rivals = 2;
    play(&world, 0, LL_MS, LL_S);
    assert_between(world.pace.spin, 1, 50 * LL_US);
    world.evidence.cores = 4;
    play(&world, 0, LL_MS, LL_S);
    assert_between(world.pace.spin, LL_MS, STOCK);
}

static int64_t spin_under(enum ll_mode mode, double budget)
{
    struct world world = new_world();
    world.rules.mode = mode;
    world.rules.budget = budget;
    play(&world, 0, LL_MS, LL_S);
    return world.pace.spin;
}

TEST(the_settings_rule)
{
    assert_int_equal(spin_under(LL_MODE_OFF, 0.005), STOCK);
    assert_int_equal(spin_under(LL_MODE_SPIN, 0.005), STOCK);
    assert_int_equal(spin_under(LL_MODE_BLOCK, 0.005), 0);
    assert_int_equal(spin_under(LL_MODE_AUTO, 0), STOCK);
    assert_between(spin_under(LL_MODE_AUTO, 0.1), 1, 100 * LL_US);
}

TEST(only_calls_that_come_very_often_go_untimed)
{
    int stride = 0;
    for (int i = 0; i < 10; i++)
        stride = ll_pool_stride(stride, stride * LL_US / 2);
    assert_int_equal(stride, 16);
    assert_int_equal(ll_pool_stride(stride, 60 * LL_US), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wake_ups_stay_within_the_budget_for_any_gaps),
        cmocka_unit_test(a_pool_spins_within_a_burst_and_sleeps_between_them),
        cmocka_unit_test(a_new_phase_cannot_spend_what_a_long_idle_one_saved),
        cmocka_unit_test(a_wide_pool_is_dearer_to_wake),
        cmocka_unit_test(the_pace_follows_a_neighbour_within_200_ms),
        cmocka_unit_test(a_crowded_pool_sleeps_only_if_its_wake_ups_cost_less_than_its_queuing),
        cmocka_unit_test(a_busy_pool_spins_while_a_teammate_is_off_its_core),
        cmocka_unit_test(a_daemons_time_slice_changes_next_to_nothing),
        cmocka_unit_test(crowding_that_sleep_hides_is_believed_for_ever_longer),
        cmocka_unit_test(crowding_is_believed_at_once_while_rivals_outnumber_the_cores),
        cmocka_unit_test(a_try_at_spinning_beside_a_hidden_neighbour_is_brief),
        cmocka_unit_test(a_neighbour_that_sleeps_too_is_seen_to_go),
        cmocka_unit_test(more_neighbours_do_not_make_sleep_pay_for_threads_that_yield),
        cmocka_unit_test(a_quiet_pool_has_its_threads_read_only_at_its_start),
        cmocka_unit_test(waking_an_idle_core_is_not_standing_in_line),
        cmocka_unit_test(a_quota_stops_the_spinning_only_if_it_could_run_out),
        cmocka_unit_test(a_quota_is_not_spent_on_wake_ups_that_cost_more_than_the_spins),
        cmocka_unit_test(rivals_shorten_the_spin_only_if_the_cores_are_too_few),
        cmocka_unit_test(the_settings_rule),
        cmocka_unit_test(only_calls_that_come_very_often_go_untimed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
