/* The order in which NT's searchers walk a block.
 *
 * Most of MD4 can be shared between candidates that differ in one word of the message. So the
 * places fall into three sets. The inner places lie in that word. The next few are the row places:
 * with the inner ones they span a tile, whose values are tabulated. The other places, and the
 * word from a list, are numbered as "outers"; a lane decodes one outer and walks the tile. */
#ifndef AUDIT_FORMATS_NT_PLAN_H
#define AUDIT_FORMATS_NT_PLAN_H

#include "formats/block.h"

#include <stdbool.h>

/* The longest password that fits one block of MD4, and the words that it fills. */
enum { NT_SHORT = 27, NT_TEXT_WORDS = 14 };

struct nt_plan {
    uint32_t word;                     /* of the message: the inner one */
    uint32_t inner_places, row_places; /* a bit for each; fixed places count as row places */
    uint32_t inner, rows;              /* how many values each set has */
    uint64_t grain;                    /* candidates; a whole number of tiles */
    uint64_t outers_per_grain;
    double cost; /* of a candidate, in steps of MD4 */
};

struct nt_machine {
    uint64_t max_grain;
    uint32_t lanes; /* outers are searched in multiples of this */
    double outer_cost, row_cost;
    double other_word_cost; /* of choosing any inner word but the first, for the whole block */
};

/* The cheapest plan for a block of at most NT_SHORT places. */
struct nt_plan audit_nt_plan(const struct audit_block *block, bool one_target,
                             const struct nt_machine *machine);

/* Writes plan->inner values, `stride` apart: what the inner places add to the inner word. */
void audit_nt_inner_table(const struct nt_plan *plan, const struct audit_block *block,
                          uint32_t *table, uint32_t stride);

/* Writes plan->rows rows of `words` values: what row places and padding add to the message. */
void audit_nt_row_table(const struct nt_plan *plan, const struct audit_block *block,
                        uint32_t *table, uint32_t words);

uint64_t audit_nt_index(const struct nt_plan *plan, const struct audit_block *block, uint64_t outer,
                        uint32_t row, uint32_t inner);

/* The outers from *first up to *end cover a range of candidates that is not empty. */
static inline void audit_nt_outers(const struct nt_plan *plan, uint64_t start, uint64_t count,
                                   uint64_t *first, uint64_t *end)
{
    *first = start / plan->grain * plan->outers_per_grain;
    *end = ((start + count - 1) / plan->grain + 1) * plan->outers_per_grain;
}

#endif
