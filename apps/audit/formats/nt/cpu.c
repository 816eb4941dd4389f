/* Searches for NT passwords on the CPU. */
#include "formats/common/lookup.h"
#include "formats/nt/nt.h"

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
        uint8_t digest[NT_DIGEST];
        audit_block_candidate(range->block, range->first + i, units);
        audit_nt_digest(units, range->block->length, digest);
        if (audit_targets_have(range->targets, digest, NT_DIGEST))
            range->report(range->context, range->first + i);
    }
    effort->computed = range->count;
    return 0;
}

const struct audit_searcher audit_nt_cpu = {open_cpu, close_cpu, describe, prepare, search};
