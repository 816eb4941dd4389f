/* The devices and problems that the sizer's tests start from. */
#include "cases.h"

#include <math.h>

static const struct lull_device_info card = {
    .name = "Simulated",
    .driver = "1.0",
    .api = LULL_DEVICE_CUDA,
    .units = 132,
    .warp = 32,
    .max_group = 1024,
    .memory_bytes = 80 * GIB,
    .max_buffer_bytes = 80 * GIB,
};

struct lull_device memory_hard(uint64_t item_bytes)
{
    return (struct lull_device){
        .info = card,
        .item_bytes = item_bytes,
        .threads_per_unit = 2048,
        .group_per_item = true,
        .latency_ns = 20.0 * item_bytes,
        .items_per_s = 3e12 / item_bytes,
    };
}

struct lull_device arithmetic(void)
{
    return (struct lull_device){.info = card, .threads_per_unit = 2048, .latency_ns = 20 * LL_US};
}

struct lull_batch_problem problem_for(struct lull_device *device)
{
    return (struct lull_batch_problem){.size = sizeof(struct lull_batch_problem),
                                       .run = simulated_work,
                                       .context = device,
                                       .item_bytes = device->item_bytes};
}

struct outcome outcome_of(const struct lull_sizer *sizer, const struct lull_device *device)
{
    const struct lull_batch *batch = lull_sizer_batch(sizer);
    struct outcome outcome = {batch->items,
                              batch->group,
                              batch->buffer_count,
                              device->used_bytes,
                              {.size = sizeof outcome.report}};
    assert_int_equal(lull_sizer_describe(sizer, &outcome.report), 0);
    return outcome;
}

struct outcome size(const struct lull_batch_problem *problem)
{
    struct lull_device *device = problem->context;
    struct lull_sizer *sizer;
    if (lull_sizer_create(device, problem, &sizer))
        fail_msg("%s", lull_error());
    struct outcome outcome = outcome_of(sizer, device);
    struct lull_device copy = *device;
    copy.cancelled_run = 0;
    assert_int_equal(simulated_work(&copy, lull_sizer_batch(sizer), NULL), 0);
    lull_sizer_destroy(sizer);
    assert_int_equal(device->used_bytes, 0);
    return outcome;
}

void assert_refused(const struct lull_batch_problem *problem, int code, const char *reason)
{
    struct lull_device *device = problem->context;
    struct lull_sizer *sizer;
    assert_int_equal(lull_sizer_create(device, problem, &sizer), -code);
    assert_mentions(lull_error(), reason);
    assert_null(sizer);
    assert_int_equal(device->used_bytes, 0);
}

double share_of_best(const struct lull_batch_problem *problem, struct outcome outcome,
                     uint64_t most)
{
    const struct lull_device *device = problem->context;
    uint64_t units = device->info.units;
    double best = 0;
    for (uint32_t group = 32; group <= device->info.max_group; group *= 2)
        /* Every size up to 64 a unit, and past that, every size that gives the units whole warps.
         */
        for (uint64_t items = 1; items <= most; items += items < 64 * units ? 1 : 32 * units) {
            double ns = simulated_time(device, items, group);
            if (problem->max_launch_ns && ns > problem->max_launch_ns)
                break;
            best = fmax(best, items / ns);
        }
    return outcome.items / simulated_time(device, outcome.items, outcome.group) / best;
}
