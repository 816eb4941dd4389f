/* Searches for LM and descrypt passwords on the CPU. */
#include "formats/common/lookup.h"
#include "formats/des/cipher.h"
#include "formats/des/searchers.h"

#include <string.h>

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

static const char *describe(const void *state)
{
    (void)state;
    return "scalar";
}

static int prepare(void *state, const struct audit_block *block,
                   const struct audit_targets *targets, struct audit_shape *shape)
{
    (void)state, (void)block, (void)targets;
    *shape = (struct audit_shape){.grain = 1};
    return 0;
}

static int search(void *state, const struct audit_search *range, const struct lull_batch *batch,
                  struct audit_effort *effort)
{
    (void)state, (void)batch;
    for (uint64_t i = 0; i < range->count; i++) {
        uint16_t units[AUDIT_MAX_LENGTH];
        struct audit_hash hash = {.salt_size = range->targets->salt_size};
        if (hash.salt_size)
            memcpy(hash.salt, range->targets->salt, hash.salt_size);
        audit_block_candidate(range->block, range->first + i, units);
        audit_des_compute(hash.salt_size ? &audit_des_crypt : &audit_des_lm, &hash, units,
                          range->block->length);
        if (audit_targets_have(range->targets, hash.digest, DES_DIGEST))
            range->report(range->context, range->first + i);
    }
    effort->computed = range->count;
    return 0;
}

const struct audit_searcher audit_lm_cpu = {open_cpu, close_cpu, describe, prepare, search};
const struct audit_searcher audit_descrypt_cpu = {open_cpu, close_cpu, describe, prepare, search};
