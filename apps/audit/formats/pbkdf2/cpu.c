/* Searches PBKDF2-HMAC-SHA512 on one CPU thread. */
#include "formats/common/lookup.h"
#include "formats/kdf/stop.h"
#include "formats/pbkdf2/pbkdf2.h"

#include <endian.h>

enum { MAX_WIDTH = 8, ROUNDS_AT_ONCE = 16384 };

static uint32_t width(void)
{
    static const uint32_t widths[] = {
        [AUDIT_SIMD_BASE] = 2, [AUDIT_SIMD_AVX2] = 4, [AUDIT_SIMD_AVX512] = MAX_WIDTH};
    return widths[audit_simd()];
}

static int open_cpu(struct lull_device *device, size_t salts, void **state)
{
    (void)device, (void)salts;
    *state = NULL;
    return 0;
}

static void close_cpu(void *state)
{
    (void)state;
}

static const char *describe_cpu(const void *state)
{
    (void)state;
    return audit_simd_label();
}

static int prepare_cpu(void *state, const struct audit_block *block,
                       const struct audit_targets *targets, struct audit_shape *shape)
{
    (void)state, (void)block, (void)targets;
    *shape = (struct audit_shape){.grain = width()};
    return 0;
}

static int run_rounds(struct pbkdf2_chain *chains, uint32_t rounds, const atomic_bool *stop)
{
    pbkdf2_rounds_fn *run = AUDIT_SIMD_PICK(audit_pbkdf2_rounds);
    for (; rounds > ROUNDS_AT_ONCE; rounds -= ROUNDS_AT_ONCE) {
        run(chains, ROUNDS_AT_ONCE);
        if (audit_check_stop(stop) < 0)
            return -ECANCELED;
    }
    run(chains, rounds);
    return 0;
}

static int search_cpu(void *state, const struct audit_search *search,
                      const struct lull_batch *batch, struct audit_effort *effort)
{
    (void)state, (void)batch;
    struct pbkdf2_salt salt = pbkdf2_unpack(search->targets->salt, search->targets->salt_size);
    struct kdf_message message;
    struct pbkdf2_chain chains[MAX_WIDTH] = {0};
    uint64_t lanes = width(), done = 0;

    audit_pbkdf2_message(&salt, 1, &message);
    for (; done < search->count; done += lanes) {
        uint64_t first = search->first + done, left = search->count - done;
        uint64_t count = left < lanes ? left : lanes;
        for (uint64_t i = 0; i < count; i++) {
            struct audit_password password;
            audit_password_from_block(&password, search->block, first + i);
            audit_pbkdf2_begin(&message, &password, &chains[i]);
        }
        if (run_rounds(chains, salt.rounds - 1, search->stop) < 0)
            return -ECANCELED;
        for (uint64_t i = 0; i < count; i++) {
            uint64_t start = htobe64(chains[i].sum[0]);
            if (audit_targets_have(search->targets, &start, sizeof start))
                search->report(search->context, first + i);
        }
    }
    *effort = (struct audit_effort){.computed = done};
    return 0;
}

const struct audit_searcher audit_pbkdf2_cpu = {
    .open = open_cpu,
    .close = close_cpu,
    .describe = describe_cpu,
    .prepare = prepare_cpu,
    .search = search_cpu,
};
