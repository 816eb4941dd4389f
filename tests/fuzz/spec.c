/* Tuning specs, as far as the first launch: the default point is in the space and has a source and
 * a shape, and Notepad's copy of the file is the same problem. */
#include "cmd/tune/spec/kernel.h"
#include "cmd/tune/spec/runner.h"
#include "lib/tune/space.h"
#include "support.h"

/* A small host, so that arguments are filled quickly. */
int __wrap_lull_device_free_bytes(struct lull_device *device, uint64_t *bytes)
{
    (void)device;
    *bytes = 2048;
    return 0;
}

static void check_kernel(struct spec *spec)
{
    struct kernel kernel = {0};
    struct lull_launch launch = {0};
    if (!kernel_read(spec, &kernel) && !kernel_shape(&kernel, spec->defaults, &launch)) {
        for (int i = 0; i < 3; i++)
            REQUIRE(launch.items[i] && launch.group[i]);
        REQUIRE(kernel_source(&kernel, spec->defaults, &launch, &spec->problem.arena).text);
    }
    kernel_free(&kernel);
}

static void check_spec(struct spec *spec)
{
    uint16_t places[LULL_TUNE_MAX_PARAMETERS];
    REQUIRE(ll_space_places(spec->problem.space, spec->defaults, places));
    bool allowed = ll_space_allows(spec->problem.space, places);
    REQUIRE(!allowed || !spec->condition_error);
    json_t *point = point_json(&spec->problem, spec->defaults);
    REQUIRE(json_object_size(point) == spec->problem.width);
    json_decref(point);
    if (spec->language == LANGUAGE_COMMAND) {
        struct runner runner = {0};
        runner_open_command(spec, &runner);
        runner.close(runner.context);
    } else {
        check_kernel(spec);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct spec spec = {0}, twin = {0};
    char *saved = fuzz_as_notepad(data, size);
    int twin_status = saved ? spec_read(fuzz_file("spec", saved, strlen(saved)), &twin) : 0;
    fuzz_file("k.cl", "//k\n", 4);
    int status = spec_read(fuzz_file("spec", data, size), &spec);
    REQUIRE(!saved || (twin_status == status && twin.identity == spec.identity));
    if (!status)
        check_spec(&spec);
    spec_free(&spec);
    spec_free(&twin);
    free(saved);
    return 0;
}
