/* Searches for LM and descrypt passwords on the CPU. */
#include "formats/des/cpu.h"

#include "formats/des/searchers.h"
#include "formats/des/targets.h"

#include <stdlib.h>

/* What was last worked out for a block or for targets. */
struct prepared {
    void *memory; /* NULL if nothing was */
    uint64_t edition;
};

struct des_cpu {
    struct des_job job;
    des_search_fn *search;
    const char *label;
    uint32_t lanes;
    struct prepared strips, filter;
};

static int open_cpu(const struct des_scheme *scheme, void **state)
{
    struct des_cpu *cpu = calloc(1, sizeof *cpu);
    if (!cpu)
        return audit_no_memory();
    cpu->job.scheme = scheme;
    cpu->search = AUDIT_SIMD_PICK(audit_des_search);
    cpu->label = audit_simd_label();
    cpu->lanes = 128 << audit_simd();
    *state = cpu;
    return 0;
}

static int open_lm(struct lull_device *device, size_t salts, void **state)
{
    (void)device, (void)salts;
    return open_cpu(&audit_des_lm, state);
}

static int open_descrypt(struct lull_device *device, size_t salts, void **state)
{
    (void)device, (void)salts;
    return open_cpu(&audit_des_crypt, state);
}

static void close_cpu(void *state)
{
    struct des_cpu *cpu = state;
    free(cpu->strips.memory);
    free(cpu->filter.memory);
    free(cpu);
}

static const char *describe(const void *state)
{
    return ((const struct des_cpu *)state)->label;
}

static bool is_current(const struct prepared *prepared, uint64_t edition)
{
    return prepared->memory && prepared->edition == edition;
}

static int renew(struct prepared *prepared, uint64_t edition, size_t bytes)
{
    free(prepared->memory);
    *prepared = (struct prepared){malloc(bytes), edition};
    return prepared->memory ? 0 : audit_fail(ENOMEM, "out of memory for %zu bytes", bytes);
}

static size_t strip_words(const struct des_cpu *cpu, const struct des_place *place)
{
    return place->stride < cpu->lanes && place->count > 1 ? des_strip_words(place, cpu->lanes) : 0;
}

static int set_block(struct des_cpu *cpu, const struct audit_block *block)
{
    struct des_job *job = &cpu->job;
    audit_des_places(block, job->places);
    if (is_current(&cpu->strips, block->edition))
        return 0;
    size_t total = 1;
    for (int at = 0; at < DES_PLACES; at++)
        total += strip_words(cpu, &job->places[at]) * DES_UNIT_PLANES;
    int status = renew(&cpu->strips, block->edition, total * sizeof(uint32_t));
    uint32_t *strip = cpu->strips.memory;
    for (int at = 0; at < DES_PLACES && !status; at++) {
        size_t words = strip_words(cpu, &job->places[at]);
        audit_des_fill_strip(&job->places[at], words, strip, 1, words);
        job->strips[at] = words ? strip : NULL;
        strip += words * DES_UNIT_PLANES;
    }
    return status;
}

static int set_targets(struct des_cpu *cpu, const struct audit_targets *targets)
{
    if (is_current(&cpu->filter, targets->edition))
        return 0;
    int status = renew(&cpu->filter, targets->edition, audit_des_filter_bytes(targets));
    if (!status)
        audit_des_filter_fill(targets, cpu->filter.memory);
    cpu->job.filter = cpu->filter.memory;
    return status;
}

static int prepare(void *state, const struct audit_block *block,
                   const struct audit_targets *targets, struct audit_shape *shape)
{
    struct des_cpu *cpu = state;
    *shape = (struct audit_shape){.grain = cpu->lanes};
    int status = set_block(cpu, block);
    return status ? status : set_targets(cpu, targets);
}

static int search(void *state, const struct audit_search *range, const struct lull_batch *batch,
                  struct audit_effort *effort)
{
    (void)batch;
    const struct des_cpu *cpu = state;
    cpu->search(&cpu->job, range);
    effort->computed = (range->count + cpu->lanes - 1) / cpu->lanes * cpu->lanes;
    return 0;
}

const struct audit_searcher audit_lm_cpu = {open_lm, close_cpu, describe, prepare, search};
const struct audit_searcher audit_descrypt_cpu = {open_descrypt, close_cpu, describe, prepare,
                                                  search};
