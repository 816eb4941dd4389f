/* Searches for NT passwords on the CPU. */
#include "formats/common/lookup.h"
#include "formats/nt/nt.h"
#include "formats/nt/sweep.h"

#include <stdlib.h>

/* For each byte of a vector. It keeps a grain under about a tenth of a second. */
enum { MAX_GRAIN_PER_BYTE = 1 << 21 };

struct nt_cpu {
    nt_sweep_fn *sweep;
    const char *label;
    struct nt_machine machine;
    struct nt_plan usual; /* for the prepared block */

    struct nt_plan tabulated;
    uint32_t *tables; /* NULL until a plan for this block is tabulated */
    uint64_t block_edition;

    /* For passwords under 14 units, and for longer ones. */
    const struct nt_filter *filters[2];
    uint64_t targets_edition;
};

static int open_cpu(struct lull_device *device, size_t salts, void **state)
{
    (void)device, (void)salts;
    struct nt_cpu *cpu = calloc(1, sizeof *cpu);
    if (!cpu)
        return audit_no_memory();
    uint32_t bytes = 16u << audit_simd();
    cpu->sweep = AUDIT_SIMD_PICK(audit_nt_sweep);
    cpu->label = audit_simd_label();
    cpu->machine = (struct nt_machine){.max_grain = (uint64_t)MAX_GRAIN_PER_BYTE * bytes,
                                       .lanes = NT_LANES(bytes),
                                       .outer_cost = 80,
                                       .row_cost = 25};
    *state = cpu;
    return 0;
}

static void release_filters(struct nt_cpu *cpu)
{
    for (int i = 0; i < 2; i++) {
        audit_nt_filter_release(cpu->filters[i]);
        cpu->filters[i] = NULL;
    }
}

static void close_cpu(void *state)
{
    struct nt_cpu *cpu = state;
    release_filters(cpu);
    free(cpu->tables);
    free(cpu);
}

static const char *describe(const void *state)
{
    return ((const struct nt_cpu *)state)->label;
}

static const struct nt_filter **filter_for(struct nt_cpu *cpu, uint32_t length)
{
    return &cpu->filters[nt_first_key_step(length) != nt_first_key_step(0)];
}

static int prepare(void *state, const struct audit_block *block,
                   const struct audit_targets *targets, struct audit_shape *shape)
{
    struct nt_cpu *cpu = state;
    *shape = (struct audit_shape){.grain = 1};
    if (block->length > NT_SHORT)
        return 0;

    if (cpu->targets_edition != targets->edition)
        release_filters(cpu);
    cpu->targets_edition = targets->edition;
    const struct nt_filter **filter = filter_for(cpu, block->length);
    if (targets->count != 1 && !*filter) {
        int status = audit_nt_filter_acquire(targets, nt_first_key_step(block->length), filter);
        if (status)
            return status;
    }

    cpu->usual = audit_nt_plan(block, targets->count == 1, &cpu->machine);
    /* Enough of the plan's grains to fill the lanes evenly, or all but a hundredth. */
    uint64_t outers = cpu->usual.outers_per_grain, grains = 1;
    while (grains * outers % cpu->machine.lanes && grains * outers < 100 * cpu->machine.lanes)
        grains++;
    shape->grain = cpu->usual.grain * grains;
    return 0;
}

static int tabulate(struct nt_cpu *cpu, const struct audit_block *block, const struct nt_plan *plan)
{
    if (cpu->tables && cpu->block_edition == block->edition &&
        cpu->tabulated.inner_places == plan->inner_places &&
        cpu->tabulated.row_places == plan->row_places)
        return 0;
    free(cpu->tables);
    cpu->tables = malloc((plan->inner + (size_t)plan->rows * NT_TEXT_WORDS) * sizeof(uint32_t));
    if (!cpu->tables)
        return audit_no_memory();
    audit_nt_inner_table(plan, block, cpu->tables, 1);
    audit_nt_row_table(plan, block, cpu->tables + plan->inner, NT_TEXT_WORDS);
    cpu->tabulated = *plan;
    cpu->block_edition = block->edition;
    return 0;
}

static void search_long(const struct audit_search *range)
{
    for (uint64_t i = 0; i < range->count; i++) {
        uint16_t units[AUDIT_MAX_LENGTH];
        uint8_t digest[NT_DIGEST];
        audit_block_candidate(range->block, range->first + i, units);
        audit_nt_digest(units, range->block->length, digest);
        if (audit_targets_have(range->targets, digest, NT_DIGEST))
            range->report(range->context, range->first + i);
    }
}

static int search(void *state, const struct audit_search *range, const struct lull_batch *batch,
                  struct audit_effort *effort)
{
    (void)batch;
    struct nt_cpu *cpu = state;
    const struct audit_block *block = range->block;
    if (block->length > NT_SHORT || !range->count) {
        search_long(range);
        effort->computed = range->count;
        return 0;
    }
    struct nt_plan plan = cpu->usual;
    if (range->count < plan.grain) {
        struct nt_machine finer = cpu->machine;
        finer.max_grain = range->count;
        plan = audit_nt_plan(block, range->targets->count == 1, &finer);
    }
    int status = tabulate(cpu, block, &plan);
    if (status)
        return status;
    struct nt_sweep sweep = {range, &plan, cpu->tables, cpu->tables + plan.inner,
                             *filter_for(cpu, block->length)};
    effort->computed = cpu->sweep(&sweep);
    return 0;
}

const struct audit_searcher audit_nt_cpu = {open_cpu, close_cpu, describe, prepare, search};
