/* Searches for LM and descrypt passwords on a device. One kernel serves every salt and mask. */
#include "formats/common/gpu.h"
#include "formats/des/cipher.h"
#include "formats/des/rows.h"
#include "formats/des/searchers.h"
#include "formats/des/targets.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

extern const char audit_des_source[];

enum {
    LANES = 32,
    GROUP = 128,                /* the most that the kernel's shared memory has room for */
    MAX_LAUNCH_ITEMS = 1 << 25, /* the kernel counts candidates in 31 bits */
};

/* What was last sent for a block or for targets. */
struct sent {
    struct audit_upload upload;
    uint64_t edition;
    bool is_valid;
};

struct des_device {
    struct audit_gpu gpu;
    const struct des_scheme *scheme;
    struct lull_kernel *kernel;
    struct sent keys, filter;
    bool is_sending;

    const struct audit_block *block;
    struct des_rows rows;
    struct des_launch arguments;
    uint32_t group;
    uint64_t computed;
};

static void close_device(void *state)
{
    struct des_device *des = state;
    if (des->gpu.stream)
        lull_stream_wait(des->gpu.stream, 0);
    audit_upload_free(&des->keys.upload, des->gpu.device);
    audit_upload_free(&des->filter.upload, des->gpu.device);
    audit_gpu_close(&des->gpu);
    free(des);
}

static int build_kernel(struct des_device *des)
{
    const struct des_scheme *scheme = des->scheme;
    char start[32], encryptions[32], unit_bits[32], group[32];
    snprintf(start, sizeof start, "START=0x%" PRIx64, audit_des_halves(scheme->plaintext));
    snprintf(encryptions, sizeof encryptions, "ENCRYPTIONS=%u", scheme->encryptions);
    snprintf(unit_bits, sizeof unit_bits, "UNIT_BITS=%u", scheme->unit_bits);
    snprintf(group, sizeof group, "GROUP=%d", GROUP);
    const char *const defines[] = {
        start, encryptions, unit_bits, group, scheme == &audit_des_lm ? "LM" : NULL, NULL};
    return audit_gpu_kernel(&des->gpu, audit_des_source, defines, "des_search", &des->kernel);
}

static int open_device(const struct des_scheme *scheme, struct lull_device *device, void **state)
{
    struct des_device *des = calloc(1, sizeof *des);
    if (!des)
        return audit_no_memory();
    des->scheme = scheme;
    int status = audit_gpu_open(&des->gpu, device);
    if (!status)
        status = build_kernel(des);
    if (status)
        close_device(des);
    else
        *state = des;
    return status;
}

static int open_lm(struct lull_device *device, size_t salts, void **state)
{
    (void)salts;
    return open_device(&audit_des_lm, device, state);
}

static int open_descrypt(struct lull_device *device, size_t salts, void **state)
{
    (void)salts;
    return open_device(&audit_des_crypt, device, state);
}

static const char *describe(const void *state)
{
    return ((const struct des_device *)state)->gpu.info.api == LULL_DEVICE_CUDA ? "CUDA" : "OpenCL";
}

static bool is_current(const struct sent *sent, uint64_t edition)
{
    return sent->is_valid && sent->edition == edition;
}

static int reserve(struct des_device *des, struct sent *sent, size_t bytes)
{
    sent->is_valid = false;
    return audit_upload_reserve(&sent->upload, des->gpu.device, bytes);
}

static int send(struct des_device *des, struct sent *sent, size_t bytes, uint64_t edition)
{
    int status = audit_upload_send(&sent->upload, des->gpu.stream, bytes);
    des->is_sending = true;
    sent->edition = edition;
    sent->is_valid = !status;
    return status;
}

static int set_block(struct des_device *des, const struct audit_block *block)
{
    int status = audit_des_plan_rows(block, &des->rows);
    if (status || is_current(&des->keys, block->edition))
        return status;
    status = reserve(des, &des->keys, des->rows.bytes);
    if (status)
        return status;
    audit_des_fill_rows(block, &des->rows, des->keys.upload.staging);
    return send(des, &des->keys, des->rows.bytes, block->edition);
}

static int set_targets(struct des_device *des, const struct audit_targets *targets)
{
    uint32_t salt = des_salt(targets->salt, targets->salt_size);
    for (int bit = 0; bit < DES_SALT_BITS; bit++) {
        des->arguments.swap[bit] = salt >> bit & 1;
        des->arguments.keep[bit] = ~salt >> bit & 1;
    }
    if (is_current(&des->filter, targets->edition))
        return 0;
    size_t bytes = audit_des_filter_bytes(targets);
    int status = reserve(des, &des->filter, bytes);
    if (status)
        return status;
    audit_des_filter_fill(targets, des->filter.upload.staging);
    return send(des, &des->filter, bytes, targets->edition);
}

static int prepare(void *state, const struct audit_block *block,
                   const struct audit_targets *targets, struct audit_shape *shape)
{
    struct des_device *des = state;
    *shape = (struct audit_shape){
        .grain = LANES,
        .items_per_grain = 1,
        .sizing = {.size = sizeof shape->sizing,
                   .kernel = des->kernel,
                   .problem = "DES",
                   .min_group = GROUP,
                   .max_group = GROUP,
                   .first_items = (uint64_t)des->gpu.info.units * GROUP},
    };
    /* What was prepared last may still be on its way, if it was never searched. */
    int status = des->is_sending ? audit_from_lull(lull_stream_wait(des->gpu.stream, 0)) : 0;
    if (!status)
        status = set_block(des, block);
    return status ? status : set_targets(des, targets);
}

static int launch_range(void *context, uint64_t first, uint64_t count)
{
    struct des_device *des = context;
    uint64_t items = (count - 1) / LANES + 1;
    int status = 0;
    for (uint64_t done = 0; done < items && !status; done += des->arguments.items) {
        des->arguments.items = items - done < MAX_LAUNCH_ITEMS ? items - done : MAX_LAUNCH_ITEMS;
        audit_des_aim_launch(des->block, &des->rows, first + done * LANES, &des->arguments);
        const struct lull_argument arguments[] = {
            AUDIT_VALUE(des->arguments), AUDIT_BUFFER(des->keys.upload.buffer),
            AUDIT_BUFFER(des->filter.upload.buffer), AUDIT_BUFFER(des->gpu.hits)};
        struct lull_launch launch = {.size = sizeof launch,
                                     .items = {des->arguments.items},
                                     .group = {des->group},
                                     .arguments = arguments,
                                     .argument_count = sizeof arguments / sizeof *arguments,
                                     .amount = des->arguments.items};
        status = audit_from_lull(lull_launch(des->gpu.stream, des->kernel, &launch));
    }
    uint64_t warp = des->gpu.info.warp ? des->gpu.info.warp : 1;
    des->computed += (items + warp - 1) / warp * warp * LANES;
    return status;
}

static int search(void *state, const struct audit_search *range, const struct lull_batch *batch,
                  struct audit_effort *effort)
{
    struct des_device *des = state;
    if (batch->group > GROUP)
        return audit_fail(EINVAL, "DES runs in groups of at most %d, not %u", GROUP, batch->group);
    des->block = range->block;
    des->group = batch->group;
    des->computed = 0;
    int status = audit_gpu_search(&des->gpu, range, launch_range, des);
    if (!status && range->count)
        des->is_sending = false;
    effort->computed = des->computed;
    return status;
}

const struct audit_searcher audit_lm_device = {open_lm, close_device, describe, prepare, search};
const struct audit_searcher audit_descrypt_device = {open_descrypt, close_device, describe, prepare,
                                                     search};
