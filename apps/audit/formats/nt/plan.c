/* The order in which NT's searchers walk a block. */
#include "formats/nt/plan.h"

#include "formats/nt/filter.h"
#include "formats/nt/md4.h"

#include <string.h>

enum {
    MAX_INNER = 65536,
    MAX_ROWS = 1024,
    ENOUGH_TILE = 1024, /* to make up for decoding an outer */
    ENOUGH_PASSES = 64, /* over all lanes, to make up for the idle lanes of the last */
};

/* Adds a place to a set, unless that would make the grain too large. */
static bool take_place(struct nt_plan *plan, const struct audit_block *block, uint32_t at,
                       uint64_t max_grain, uint32_t *places, uint32_t *values)
{
    uint64_t grain = 1;
    for (uint32_t below = 0; below <= at && grain <= max_grain; below++)
        grain *= block->places[below].count;
    if (block->places[at].count > 1) {
        if (grain > max_grain)
            return false;
        plan->grain = grain > plan->grain ? grain : plan->grain;
    }
    *places |= 1u << at;
    *values *= block->places[at].count;
    return true;
}

static void take_inner_places(struct nt_plan *plan, const struct audit_block *block,
                              const struct nt_machine *machine)
{
    for (uint32_t at = 2 * plan->word; at < 2 * plan->word + 2 && at < block->length; at++)
        if (block->places[at].units && plan->inner * block->places[at].count <= MAX_INNER)
            take_place(plan, block, at, machine->max_grain, &plan->inner_places, &plan->inner);
}

static void take_row_places(struct nt_plan *plan, const struct audit_block *block,
                            const struct nt_machine *machine)
{
    for (uint32_t at = 0; at < block->length; at++) {
        uint64_t count = block->places[at].count, tile = (uint64_t)plan->inner * plan->rows;
        if (!block->places[at].units || plan->inner_places >> at & 1)
            continue;
        if (count == 1 ||
            (tile < ENOUGH_TILE && plan->rows * count <= MAX_ROWS &&
             audit_block_size(block) / (tile * count) >= ENOUGH_PASSES * machine->lanes))
            take_place(plan, block, at, machine->max_grain, &plan->row_places, &plan->rows);
    }
}

static struct nt_plan plan_for_word(const struct audit_block *block, uint32_t word, bool one_target,
                                    const struct nt_machine *machine)
{
    struct nt_plan plan = {.word = word, .inner = 1, .rows = 1, .grain = 1};
    take_inner_places(&plan, block, machine);
    take_row_places(&plan, block, machine);
    uint64_t tile = (uint64_t)plan.inner * plan.rows, size = audit_block_size(block);
    plan.outers_per_grain = plan.grain / tile; /* NOLINT(clang-analyzer-core.DivideZero) */

    int last = one_target ? md4_last_use(word) - 4 : nt_first_key_step(block->length);
    uint64_t outers = size / tile, idle = machine->lanes - 1 - (outers - 1) % machine->lanes;
    plan.cost = last + 1 - (int)word + machine->row_cost / plan.inner + machine->outer_cost / tile;
    plan.cost *= 1 + (double)idle / outers;
    if (word)
        plan.cost += 1 + machine->other_word_cost / size;
    return plan;
}

struct nt_plan audit_nt_plan(const struct audit_block *block, bool one_target,
                             const struct nt_machine *machine)
{
    struct nt_plan best = plan_for_word(block, 0, one_target, machine);
    for (uint32_t word = 1; 2 * word < block->length; word++) {
        struct nt_plan plan = plan_for_word(block, word, one_target, machine);
        /* A grain that is a place coarser must earn its keep. */
        if (plan.inner > 1 && plan.cost < 0.98 * best.cost)
            best = plan;
    }
    return best;
}

void audit_nt_inner_table(const struct nt_plan *plan, const struct audit_block *block,
                          uint32_t *table, uint32_t stride)
{
    static const uint16_t zero;
    struct audit_place halves[2] = {{&zero, 1}, {&zero, 1}};
    for (uint32_t half = 0; half < 2; half++)
        if (plan->inner_places >> (2 * plan->word + half) & 1)
            halves[half] = block->places[2 * plan->word + half];
    for (uint32_t high = 0; high < halves[1].count; high++)
        for (uint32_t low = 0; low < halves[0].count; low++, table += stride)
            *table = (uint32_t)halves[1].units[high] << 16 | halves[0].units[low];
}

void audit_nt_row_table(const struct nt_plan *plan, const struct audit_block *block,
                        uint32_t *table, uint32_t words)
{
    memset(table, 0, (size_t)plan->rows * words * sizeof *table);
    for (uint32_t row = 0; row < plan->rows; row++, table += words) {
        uint32_t rest = row;
        for (uint32_t at = 0; at < block->length; at++) {
            const struct audit_place *place = &block->places[at];
            if (!(plan->row_places >> at & 1))
                continue;
            table[at / 2] |= (uint32_t)place->units[rest % place->count] << at % 2 * 16;
            rest /= place->count;
        }
        table[block->length / 2] |= 0x80u << block->length % 2 * 16;
    }
}

uint64_t audit_nt_index(const struct nt_plan *plan, const struct audit_block *block, uint64_t outer,
                        uint32_t row, uint32_t inner)
{
    uint64_t numbers[] = {outer, row, inner}, index = 0, weight = 1;
    for (uint32_t at = 0; at < block->length; at++) {
        uint64_t *number = &numbers[plan->inner_places >> at & 1 ? 2 : plan->row_places >> at & 1];
        index += *number % block->places[at].count * weight;
        *number /= block->places[at].count;
        weight *= block->places[at].count;
    }
    return index + numbers[0] * weight;
}
