/* Searches PBKDF2-HMAC-SHA512 on a CUDA or OpenCL device. A step is one round. */
#include "formats/kdf/device.h"
#include "formats/pbkdf2/chains.h"
#include "formats/pbkdf2/pbkdf2.h"

#include <stdio.h>

extern const char audit_pbkdf2_source[];

enum { REHEARSED_ROUNDS = 256 };

static uint32_t round_count(const struct audit_targets *targets, bool rehearsal)
{
    uint32_t rounds = pbkdf2_unpack(targets->salt, targets->salt_size).rounds;
    return rehearsal && rounds > REHEARSED_ROUNDS ? REHEARSED_ROUNDS : rounds;
}

static int prepare_device(void *state, const struct audit_block *block,
                          const struct audit_targets *targets, struct audit_shape *shape)
{
    (void)block;
    struct kdf_device *device = state;
    int status = audit_kdf_prepare(device, audit_pbkdf2_source, shape);
    snprintf(device->problem, sizeof device->problem, "%u rounds", round_count(targets, true));
    shape->sizing.kernel = device->advance;
    shape->sizing.item_bytes = CHAIN_WORDS * sizeof(uint64_t);
    shape->sizing.first_items = device->gpu.info.units * (device->gpu.info.is_cpu ? 32 : 512);
    shape->sizing.max_buffers = 1;
    return status;
}

static int submit_rounds(const struct kdf_run *run, uint64_t first, uint32_t rounds)
{
    (void)first;
    struct lull_argument arguments[] = {AUDIT_BUFFER(run->batch->buffers[0]),
                                        AUDIT_VALUE(run->count), AUDIT_VALUE(rounds)};
    return audit_kdf_launch(run, run->device->advance, run->count, run->batch->group, rounds,
                            arguments, sizeof arguments / sizeof *arguments);
}

static void make_message(const struct audit_targets *targets, uint32_t length,
                         struct kdf_message *message)
{
    (void)length;
    struct pbkdf2_salt salt = pbkdf2_unpack(targets->salt, targets->salt_size);
    audit_pbkdf2_message(&salt, 1, message);
}

static int launch_end(const struct kdf_run *run, struct lull_kernel *kernel, uint32_t items,
                      const struct lull_buffer *buffer, struct lull_argument last)
{
    struct lull_argument arguments[] = {
        AUDIT_BUFFER(run->batch->buffers[0]), AUDIT_VALUE(run->count),
        AUDIT_BUFFER(run->device->job.buffer), AUDIT_BUFFER(buffer), last};
    return audit_kdf_launch(run, kernel, items, run->batch->group, 0, arguments,
                            sizeof arguments / sizeof *arguments);
}

static int submit_begin(const struct kdf_run *run, struct kdf_part part)
{
    struct kdf_device *device = run->device;
    return launch_end(run, device->begin, part.count, device->gpu.block.buffer, AUDIT_VALUE(part));
}

static int complete(const struct kdf_run *run)
{
    struct kdf_device *device = run->device;
    uint32_t rounds = round_count(run->search->targets, run->search->rehearsal);
    int status = audit_kdf_advance(run, run->count, 0, rounds, submit_rounds);
    if (status < 0)
        return status;
    return launch_end(run, device->finish, run->count, device->gpu.hits, AUDIT_VALUE(run->first));
}

static int search_device(void *state, const struct audit_search *search,
                         const struct lull_batch *batch, struct audit_effort *effort)
{
    static const struct kdf_steps steps = {make_message, submit_begin, complete};
    struct kdf_run run = {&steps, state, search, batch, .effort = effort};
    return audit_kdf_search(&run);
}

const struct audit_searcher audit_pbkdf2_device = {
    .open = audit_kdf_open,
    .close = audit_kdf_close,
    .describe = audit_kdf_describe,
    .prepare = prepare_device,
    .search = search_device,
};
