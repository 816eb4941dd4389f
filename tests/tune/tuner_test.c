/* The tuner as a library, on made-up times. */
#include "base/clock.h"
#include "base/hash.h"
#include "cache/scratch_cache.h"

#include <errno.h>
#include <lull/tune.h>
#include <math.h>

struct world {
    size_t width;
    double noise, slowdown;
    uint64_t day; /* picks the noise */
    size_t calls, interrupt_at;
    size_t leader_fails_after; /* calls; 0 for never */
};

/* A bowl with its bottom where parameter i is 3 + i. */
static double true_ms(const struct world *world, const double *point)
{
    double ms = 1;
    for (size_t i = 0; i < world->width; i++)
        ms += .05 * pow(point[i] - 3 - (double)i, 2);
    return ms;
}

static int measure(void *context, const double *point, struct lull_sample *sample)
{
    struct world *world = context;
    if (++world->calls == world->interrupt_at)
        return -EINTR;
    double luck =
        (double)(ll_hash(ll_hash(ll_hash(world->day, 1), world->calls), 2) >> 11) * 0x1p-53 - .5;
    sample->time_ms = true_ms(world, point) * (1 + world->slowdown) * (1 + world->noise * luck);
    if (point[0] == 9 || (world->leader_fails_after && world->calls > world->leader_fails_after &&
                          true_ms(world, point) == 1)) {
        sample->outcome = LULL_WRONG_OUTPUT;
        strcpy(sample->reason, "off by one");
    }
    return 0;
}

static struct lull_space *grid(size_t width, size_t count)
{
    struct lull_space *space;
    double values[100];
    for (size_t i = 0; i < count; i++)
        values[i] = (double)(count - i);
    assert_int_equal(lull_space_create(&space), 0);
    for (size_t i = 0; i < width; i++)
        assert_int_equal(lull_space_add_parameter(space, LULL_NUMBERS, values, count), 0);
    return space;
}

struct summary {
    int status;
    struct lull_tuning_info info;
    double best_ms; /* without noise */
};

/* Also checks that no point was tried twice. */
static struct summary tune(const struct lull_space *space, struct world *world,
                           struct lull_tune_options options)
{
    struct summary summary = {.info.size = sizeof summary.info};
    struct lull_tuning *tuning;
    options.size = sizeof options;
    options.measure = measure;
    options.context = world;
    world->calls = 0;
    summary.status = lull_tune(space, &options, &tuning);
    assert_int_equal(lull_tuning_describe(tuning, &summary.info), 0);
    for (size_t i = 0; i < summary.info.evaluations; i++)
        for (size_t k = 0; k < i; k++)
            assert_memory_not_equal(lull_tuning_trial(tuning, i)->point,
                                    lull_tuning_trial(tuning, k)->point,
                                    world->width * sizeof(double));
    assert_null(lull_tuning_trial(tuning, summary.info.evaluations));
    if (lull_tuning_best(tuning))
        summary.best_ms = true_ms(world, lull_tuning_best(tuning)->point);
    lull_tuning_destroy(tuning);
    return summary;
}

TEST(finds_the_best_of_a_million_points)
{
    struct lull_space *space = grid(6, 10);
    struct world world = {.width = 6};
    struct summary found =
        tune(space, &world, (struct lull_tune_options){.flags = LULL_TUNE_EXACT});
    assert_int_equal(found.status, 0);
    assert_int_equal(world.calls, 200);
    assert_between(found.info.points, 1e6, 1e6);
    assert_between(found.best_ms, 1, 1);
    lull_space_destroy(space);
}

static int on_a_diagonal(void *context, const double *point)
{
    (void)context;
    return fmod(point[0] + point[1], 7) == 0;
}

TEST(tries_each_allowed_point_once_and_stops)
{
    struct lull_space *space = grid(2, 70);
    struct world world = {.width = 2};
    lull_space_constrain(space, on_a_diagonal, NULL);
    struct summary found =
        tune(space, &world,
             (struct lull_tune_options){
                 .evaluations = 5000, .flags = LULL_TUNE_EXACT, .first = (double[]){1, 1}});
    assert_int_equal(found.info.evaluations, 700);
    assert_between(found.best_ms, 1, 1);
    found = tune(space, &world, (struct lull_tune_options){.share = .01});
    assert_int_equal(found.info.evaluations, 7);
    found = tune(space, &world, (struct lull_tune_options){.duration_ns = 1});
    assert_int_equal(found.info.evaluations, 1);
    lull_space_destroy(space);
}

TEST(slow_points_get_few_samples)
{
    struct lull_space *space = grid(2, 20);
    struct world world = {.width = 2};
    tune(space, &world, (struct lull_tune_options){.evaluations = 400, .samples = 20});
    assert_between(world.calls, 400, 400 * 4);
    lull_space_destroy(space);
}

/* The runners-up are 5% slower, and a sample is off by up to 10%. */
TEST(the_race_beats_luck)
{
    struct lull_space *space = grid(2, 6);
    int wins[2] = {0, 0};
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct world world = {.width = 2, .noise = .2, .day = seed};
        struct lull_tune_options options = {
            .seed = seed / 2, .samples = 16, .flags = seed % 2 ? LULL_TUNE_EXACT : 0};
        wins[seed % 2] += tune(space, &world, options).best_ms == 1;
    }
    assert_between(wins[0], wins[1] + 15, 100);
    lull_space_destroy(space);
}

TEST(a_leader_that_fails_in_the_race_does_not_win)
{
    struct lull_space *space = grid(1, 5);
    struct world world = {.width = 1, .leader_fails_after = 5};
    assert_between(tune(space, &world, (struct lull_tune_options){.samples = 1}).best_ms, 1.04,
                   1.06);
    lull_space_destroy(space);
}

TEST(resumes_then_only_rechecks_until_the_times_change)
{
    struct lull_space *space = grid(3, 10);
    struct world world = {.width = 3, .interrupt_at = 60};
    struct lull_tune_options options = {.evaluations = 60, .key = "resumed"};
    struct summary cut = tune(space, &world, options);
    assert_int_equal(cut.status, -EINTR);
    assert_mentions(lull_error(), "the measure function failed: Interrupted");
    assert_between(cut.info.evaluations, 8, 59);

    world.interrupt_at = 0;
    struct summary whole = tune(space, &world, options);
    assert_int_equal(whole.info.restored, cut.info.evaluations);
    assert_int_equal(whole.info.evaluations, 60);
    assert_false(whole.info.rechecked);

    struct summary again = tune(space, &world, options);
    assert_true(again.info.rechecked && world.calls == 1 && again.best_ms == whole.best_ms);

    options.evaluations = 70;
    struct summary longer = tune(space, &world, options);
    assert_true(longer.info.restored == 60 && longer.info.evaluations == 70);

    world.slowdown = 1;
    assert_int_equal(tune(space, &world, options).info.restored, 0);
    options.flags = LULL_TUNE_FRESH;
    assert_int_equal(tune(space, &world, options).info.restored, 0);
    lull_space_destroy(space);
}

TEST(opens_a_record_of_version_1)
{
    struct lull_space *space = grid(1, 9);
    struct world world = {.width = 1};
    restore_records(VERSION_1);
    struct summary found = tune(space, &world, (struct lull_tune_options){.key = "sample"});
    assert_int_equal(found.info.restored, 9);
    assert_true(found.info.rechecked && world.calls == 1 && found.best_ms == 1);
    lull_space_destroy(space);
}

TEST(says_when_nothing_is_allowed_or_works)
{
    struct lull_space *space = grid(2, 3);
    struct world world = {.width = 2};
    lull_space_constrain(space, on_a_diagonal, NULL);
    assert_int_equal(tune(space, &world, (struct lull_tune_options){0}).status, -ENOENT);
    assert_mentions(lull_error(), "allow no point");
    lull_space_destroy(space);

    space = grid(2, 20);
    assert_int_equal(lull_space_add_point(space, (double[]){9, .5}), -EINVAL);
    for (int i = 1; i <= 20; i++)
        assert_int_equal(lull_space_add_point(space, (double[]){9, i}), 0);
    assert_int_equal(tune(space, &world, (struct lull_tune_options){0}).status, -ENOENT);
    assert_mentions(lull_error(), "none of the 20");
    lull_space_destroy(space);

    space = grid(20, 100);
    assert_int_equal(tune(space, &world, (struct lull_tune_options){0}).status, -E2BIG);
    lull_space_destroy(space);
}

TEST(takes_options_of_older_and_newer_sizes)
{
    struct lull_space *space = grid(2, 5);
    struct world world = {.width = 2};
    struct {
        struct lull_tune_options options;
        uint64_t newer;
    } given = {{0, measure, NULL, &world, .evaluations = 3}, 1};
    const size_t sizes[] = {offsetof(struct lull_tune_options, evaluations), sizeof given, 0};
    const size_t counts[] = {25, 3, 0};
    for (size_t i = 0; i < LL_COUNT(sizes); i++) {
        struct lull_tuning *tuning;
        given.options.size = sizes[i];
        assert_int_equal(lull_tune(space, &given.options, &tuning), sizes[i] ? 0 : -EINVAL);
        assert_true(!counts[i] || lull_tuning_trial(tuning, counts[i] - 1));
        assert_null(lull_tuning_trial(tuning, counts[i]));
        lull_tuning_destroy(tuning);
    }
    lull_space_destroy(space);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_best_of_a_million_points),
        cmocka_unit_test(tries_each_allowed_point_once_and_stops),
        cmocka_unit_test(slow_points_get_few_samples),
        cmocka_unit_test(the_race_beats_luck),
        cmocka_unit_test(a_leader_that_fails_in_the_race_does_not_win),
        CACHE_TEST(resumes_then_only_rechecks_until_the_times_change),
        CACHE_TEST(opens_a_record_of_version_1),
        cmocka_unit_test(says_when_nothing_is_allowed_or_works),
        cmocka_unit_test(takes_options_of_older_and_newer_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
