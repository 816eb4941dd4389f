/* Searches Argon2 on a CUDA or OpenCL device. A step makes one block in every lane. */
#include "formats/kdf/device.h"
#include "formats/argon2/argon2.h"
#include "formats/argon2/pool.h"

#include <stdio.h>

extern const char audit_argon2_source[];

/* NVIDIA's OpenCL limits a buffer to a quarter of the memory. The kernels take this many. */
enum { BUFFERS = 8, MOST_OWN_ARGUMENTS = 4 };
enum { SEEDED = 2, REHEARSED_STEPS = 4096 };

static struct argon2_costs costs_of(const struct audit_targets *targets)
{
    return argon2_unpack(targets->salt, targets->salt_size).costs;
}

static uint64_t step_count(struct argon2_costs costs, bool rehearsal)
{
    uint64_t steps = (uint64_t)argon2_lane_length(costs) * costs.passes - SEEDED;
    return rehearsal && steps > REHEARSED_STEPS ? REHEARSED_STEPS : steps;
}

static int check_memory(const struct lull_device_info *info, uint64_t bytes)
{
    if (info->memory_bytes && bytes > info->memory_bytes)
        return audit_argon2_too_large(bytes, info->name, info->memory_bytes, "in all");
    if (info->max_buffer_bytes && bytes > info->max_buffer_bytes)
        return audit_argon2_too_large(bytes, info->name, info->max_buffer_bytes, "in one piece");
    return audit_pool_check(bytes); /* the host confirms each hit */
}

static int prepare_device(void *state, const struct audit_block *block,
                          const struct audit_targets *targets, struct audit_shape *shape)
{
    (void)block;
    struct kdf_device *device = state;
    struct argon2_salt salt = argon2_unpack(targets->salt, targets->salt_size);
    int status = check_memory(&device->gpu.info, argon2_memory_bytes(salt.costs));
    if (status < 0)
        return status;

    status = audit_kdf_prepare(device, audit_argon2_source, shape);
    snprintf(device->problem, sizeof device->problem, "%u lanes of %u blocks, %u steps",
             salt.costs.lanes, argon2_lane_length(salt.costs),
             (unsigned)step_count(salt.costs, true));
    shape->sizing.kernel = device->begin; /* the group of `advance` is always one team */
    shape->sizing.item_bytes = argon2_memory_bytes(salt.costs);
    shape->sizing.first_items =
        device->gpu.info.units * (device->gpu.info.is_cpu ? 1 : 8) / salt.costs.lanes;
    shape->sizing.max_buffers = BUFFERS;
    return status;
}

/* Puts the kernels' BATCH_PARAMETERS before their own arguments. */
static int launch(const struct kdf_run *run, struct lull_kernel *kernel, uint64_t items,
                  uint32_t steps, const struct lull_argument *own, size_t own_count)
{
    const struct lull_batch *batch = run->batch;
    struct argon2_costs costs = costs_of(run->search->targets);
    uint32_t per_buffer =
        batch->items_per_buffer < batch->items ? batch->items_per_buffer : batch->items;
    struct lull_argument arguments[BUFFERS + 2 + MOST_OWN_ARGUMENTS];
    size_t count = 0;
    for (; count < BUFFERS; count++)
        arguments[count] = AUDIT_BUFFER(batch->buffers[count < batch->buffer_count ? count : 0]);
    arguments[count++] = AUDIT_VALUE(per_buffer);
    arguments[count++] = AUDIT_VALUE(costs);
    memcpy(arguments + count, own, own_count * sizeof *own);
    uint32_t group = kernel == run->device->advance ? ARGON2_TEAM : batch->group;
    return audit_kdf_launch(run, kernel, items, group, steps, arguments, count + own_count);
}

static int submit_steps(const struct kdf_run *run, uint64_t first, uint32_t steps)
{
    struct argon2_costs costs = costs_of(run->search->targets);
    uint32_t lane_length = argon2_lane_length(costs), segment = argon2_segment_length(costs);
    uint64_t items = (uint64_t)run->count * costs.lanes * ARGON2_TEAM;
    int status = 0;
    while (steps && status == 0) {
        uint32_t pass = first / lane_length, column = first % lane_length;
        /* Lanes must wait for each other at the end of a slice, and groups cannot. */
        uint32_t in_slice = segment - column % segment;
        uint32_t taken = costs.lanes > 1 && in_slice < steps ? in_slice : steps;
        struct lull_argument own[] = {AUDIT_VALUE(pass), AUDIT_VALUE(column), AUDIT_VALUE(taken)};
        status = launch(run, run->device->advance, items, taken, own, sizeof own / sizeof *own);
        first += taken;
        steps -= taken;
    }
    return status;
}

static void make_message(const struct audit_targets *targets, uint32_t length,
                         struct kdf_message *message)
{
    struct argon2_salt salt = argon2_unpack(targets->salt, targets->salt_size);
    audit_argon2_message(&salt, &(struct audit_password){.length = length}, message);
}

static int submit_begin(const struct kdf_run *run, struct kdf_part part)
{
    struct kdf_device *device = run->device;
    uint64_t items = (uint64_t)part.count * costs_of(run->search->targets).lanes * SEEDED;
    struct lull_argument own[] = {AUDIT_BUFFER(device->job.buffer),
                                  AUDIT_BUFFER(device->gpu.block.buffer), AUDIT_VALUE(part)};
    return launch(run, device->begin, items, 0, own, sizeof own / sizeof *own);
}

static int submit_finish(const struct kdf_run *run)
{
    struct kdf_device *device = run->device;
    struct lull_argument own[] = {AUDIT_BUFFER(device->job.buffer), AUDIT_BUFFER(device->gpu.hits),
                                  AUDIT_VALUE(run->first), AUDIT_VALUE(run->count)};
    return launch(run, device->finish, run->count, 0, own, sizeof own / sizeof *own);
}

static int complete(const struct kdf_run *run)
{
    struct argon2_costs costs = costs_of(run->search->targets);
    bool rehearsal = run->search->rehearsal;
    /* A rehearsal takes steps of the second pass, which refer to all of the memory. */
    uint64_t first = SEEDED + (rehearsal ? (uint64_t)argon2_lane_length(costs) : 0);
    uint64_t lanes = (uint64_t)run->count * costs.lanes;
    int status =
        audit_kdf_advance(run, lanes, first, first + step_count(costs, rehearsal), submit_steps);
    return status < 0 ? status : submit_finish(run);
}

static int search_device(void *state, const struct audit_search *search,
                         const struct lull_batch *batch, struct audit_effort *effort)
{
    static const struct kdf_steps steps = {make_message, submit_begin, complete};
    struct kdf_run run = {&steps, state, search, batch, .effort = effort};
    return audit_kdf_search(&run);
}

const struct audit_searcher audit_argon2_device = {
    .open = audit_kdf_open,
    .close = audit_kdf_close,
    .describe = audit_kdf_describe,
    .prepare = prepare_device,
    .search = search_device,
};
