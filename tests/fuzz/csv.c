/* Recorded spaces: each point answers with its own time, and Notepad's copy has the same times. */
#include "cmd/tune/spec/replay.h"
#include "lib/tune/space.h"
#include "support.h"

#include <math.h>

static void check_points(struct replay *replay)
{
    const struct lull_space *space = replay->problem.space;
    REQUIRE(space->listed.count);
    for (size_t i = 0; i < space->listed.count; i++) {
        double point[LULL_TUNE_MAX_PARAMETERS];
        struct lull_sample sample = {.size = sizeof sample};
        ll_space_values(space, ll_point_set_at(&space->listed, i), point);
        replay_measure(replay, point, &sample);
        REQUIRE(sample.time_ms == replay->points[i].time_ms && isfinite(sample.time_ms));
        REQUIRE((sample.time_ms > 0) == (sample.outcome == LULL_MEASURED));
        json_t *named = point_json(&replay->problem, point);
        REQUIRE(json_object_size(named) == replay->problem.width);
        json_decref(named);
    }
}

static void check_twin(const char *text, int status, const struct replay *replay)
{
    struct replay twin = {0};
    REQUIRE(replay_read(fuzz_file("space", text, strlen(text)), NULL, &twin) == status);
    if (!status) {
        size_t count = replay->problem.space->listed.count;
        REQUIRE(twin.problem.space->listed.count == count);
        for (size_t i = 0; i < count; i++)
            REQUIRE(twin.points[i].time_ms == replay->points[i].time_ms);
    }
    problem_free(&twin.problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct replay replay = {0};
    int status = replay_read(fuzz_file("space", data, size), NULL, &replay);
    if (!status)
        check_points(&replay);
    char *saved = fuzz_as_notepad(data, size);
    if (saved)
        check_twin(saved, status, &replay);
    free(saved);
    problem_free(&replay.problem);
    return 0;
}
