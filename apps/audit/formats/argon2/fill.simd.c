/* Fills Argon2's memory (RFC 9106, 3.2 and 3.5).
 *
 * A block is 8 rows of 16 words. Here a vector holds the same word of WIDTH rows, so a band of
 * that many rows is permuted without a shuffle; the columns are too, once transposed. */

/* GCC would otherwise undo the interleaving of independent chains, at a cost of 20% on Zen 3. */
#ifndef __clang__
#pragma GCC optimize("no-tree-ter")
#endif

#include "formats/argon2/argon2.h"
#include "formats/argon2/vector.h"

enum { BANDS = 8 / WIDTH, CACHE_LINE = 64 };

union block {
    vector bands[BANDS][16];
    uint64_t words[ARGON2_BLOCK_WORDS];
} __attribute__((may_alias));

static const union block zero;

static uint32_t place_of(uint32_t word)
{
    uint32_t row = word / 16;
    return (row / WIDTH * 16 + word % 16) * WIDTH + row % WIDTH;
}

static void to_bands(union block *block)
{
    union block plain = *block;
    for (uint32_t word = 0; word < ARGON2_BLOCK_WORDS; word++)
        block->words[place_of(word)] = plain.words[word];
}

static void from_bands(union block *block)
{
    union block banded = *block;
    for (uint32_t word = 0; word < ARGON2_BLOCK_WORDS; word++)
        block->words[word] = banded.words[place_of(word)];
}

/* One line of GB on four quadruples at once. Word i of a quadruple is in row i of a square, and
 * `slant` steps sideways from each row to the next. */
LULL_FUNCTION void mix(vector *v, int slant, int sum_row, int addend_row, int rotated_row, int bits)
{
    LULL_UNROLL
    for (int i = 0; i < 4; i++) {
        vector *sum = &v[4 * sum_row + (i + sum_row * slant) % 4];
        vector *rotated = &v[4 * rotated_row + (i + rotated_row * slant) % 4];
        vector addend = v[4 * addend_row + (i + addend_row * slant) % 4];
        vector product = multiply_low_halves(*sum, addend);
        *sum += addend + product + product;
        *rotated = rotate_right(*rotated ^ *sum, bits);
    }
}

LULL_FUNCTION void permute(vector *v)
{
    LULL_UNROLL
    for (int slant = 0; slant < 2; slant++) {
        mix(v, slant, 0, 1, 3, 32);
        mix(v, slant, 2, 3, 1, 24);
        mix(v, slant, 0, 1, 3, 16);
        mix(v, slant, 2, 3, 1, 63);
    }
}

LULL_FUNCTION void transpose_pairs(vector *v)
{
    LULL_UNROLL
    for (int square = 0; square < BANDS; square++) {
        transpose_alternate(v + square * 2 * WIDTH);
        transpose_alternate(v + square * 2 * WIDTH + 1);
    }
}

/* Sets `out` to the RFC's G(x, y) XOR `old`. Fetches `wanted` into the cache meanwhile. */
static void compress(union block *out, const union block *x, const union block *y,
                     const union block *old, const union block *wanted)
{
    union block rows, kept;
    vector v[16];
    const char *fetch = (const char *)wanted;
    for (int band = 0; band < BANDS; band++) {
        for (size_t line = 0; line < sizeof *wanted / CACHE_LINE / BANDS;
             line++, fetch += CACHE_LINE)
            __builtin_prefetch(fetch);
        LULL_UNROLL
        for (int i = 0; i < 16; i++) {
            v[i] = x->bands[band][i] ^ y->bands[band][i];
            kept.bands[band][i] = v[i] ^ old->bands[band][i];
        }
        permute(v);
        transpose_pairs(v);
        LULL_UNROLL
        for (int i = 0; i < 16; i++)
            rows.bands[band][i] = v[i];
    }
    for (int first = 0; first < 16; first += 2 * WIDTH) {
        LULL_UNROLL
        for (int i = 0; i < 16; i++)
            v[i] = rows.bands[i / (2 * WIDTH)][first + i % (2 * WIDTH)];
        permute(v);
        transpose_pairs(v);
        LULL_UNROLL
        for (int i = 0; i < 16; i++) {
            int band = i / (2 * WIDTH), at = first + i % (2 * WIDTH);
            out->bands[band][at] = v[i] ^ kept.bands[band][at];
        }
    }
}

static void make_addresses(union block *addresses, struct argon2_costs costs,
                           struct argon2_segment segment, uint32_t index)
{
    for (uint32_t word = 0; word < ARGON2_BLOCK_WORDS; word++)
        addresses->words[place_of(word)] = argon2_counter_word(costs, segment, index, word);
    compress(addresses, addresses, &zero, &zero, &zero);
    compress(addresses, addresses, &zero, &zero, &zero);
}

/* The hashes that take turns, and where they are. */
struct turns {
    struct argon2_costs costs;
    struct argon2_segment segment;
    union block *memory;
    uint32_t count;
    bool counted;
    union block addresses;
};

/* What one hash's block `index` refers to. The block before that must be there. */
LULL_FUNCTION const union block *reference_for(const struct turns *turns, union block *own,
                                               uint32_t index, size_t previous)
{
    uint64_t random = turns->counted ? turns->addresses.words[place_of(index % ARGON2_BLOCK_WORDS)]
                                     : own[previous].words[0];
    return own + argon2_reference(turns->costs, turns->segment, index, random);
}

static void fill_segment(struct turns *turns)
{
    struct argon2_segment segment = turns->segment;
    size_t lane_length = argon2_lane_length(turns->costs),
           blocks = argon2_block_count(turns->costs);
    uint32_t first = argon2_is_opening(segment) ? 2 : 0;
    size_t at = segment.lane * lane_length + segment.slice * segment.length + first;
    size_t previous = segment.slice || first ? at - 1 : at + lane_length - 1;
    bool keep = argon2_keeps_old_block(turns->costs, segment);
    turns->counted = argon2_uses_counter(turns->costs, segment);

    for (uint32_t index = first; index < segment.length; index++, previous = at++) {
        if (turns->counted && (index % ARGON2_BLOCK_WORDS == 0 || index == first))
            make_addresses(&turns->addresses, turns->costs, segment, index);
        for (uint32_t i = 0; i < turns->count; i++) {
            union block *own = turns->memory + i * blocks;
            const union block *wanted = &zero; /* the next turn's reference, if it is known yet */
            if (i + 1 < turns->count)
                wanted = reference_for(turns, own + blocks, index, previous);
            else if (index + 1 < segment.length && (turns->counted || i > 0))
                wanted = reference_for(turns, turns->memory, index + 1, at);
            compress(own + at, own + previous, reference_for(turns, own, index, previous),
                     keep ? own + at : &zero, wanted);
        }
    }
}

void AUDIT_SIMD_NAME(audit_argon2_fill)(struct argon2_costs costs, uint32_t pass, uint64_t *memory,
                                        uint32_t count)
{
    struct turns turns = {.costs = costs,
                          .segment = {.pass = pass, .length = argon2_segment_length(costs)},
                          .memory = (union block *)memory,
                          .count = count};
    size_t lane_length = argon2_lane_length(costs), lanes = (size_t)costs.lanes * count;

    for (size_t lane = 0; lane < lanes && pass == 0; lane++) {
        to_bands(&turns.memory[lane * lane_length]);
        to_bands(&turns.memory[lane * lane_length + 1]);
    }
    for (turns.segment.slice = 0; turns.segment.slice < ARGON2_SLICES; turns.segment.slice++)
        for (turns.segment.lane = 0; turns.segment.lane < costs.lanes; turns.segment.lane++)
            fill_segment(&turns);
    for (size_t lane = 1; lane <= lanes && pass == costs.passes - 1; lane++)
        from_bands(&turns.memory[lane * lane_length - 1]);
}
