/* The kernels' side of gpu.h: reading a block of candidates, and handing back hits. */

#define AUDIT_MAX_LENGTH 125
#define AUDIT_HIT_CAPACITY 32768

/* As `struct packed_block` in gpu_block.c. */
struct audit_block {
    uint64_t per_word;
    uint32_t length, word_at, word_length;
    uint32_t words; /* where they start among the units */
    struct {
        uint32_t count, start;
    } places[AUDIT_MAX_LENGTH];
};

struct audit_hits {
    uint32_t count, overflowed;
    uint64_t index[AUDIT_HIT_CAPACITY];
};

LULL_FUNCTION LULL_GLOBAL const uint16_t *
audit_block_units(LULL_GLOBAL const struct audit_block *block)
{
    return (LULL_GLOBAL const uint16_t *)(block + 1);
}

/* Takes the lowest digit off a number. */
LULL_FUNCTION uint32_t audit_take_digit(uint64_t *number, uint32_t base)
{
    if (base == 1)
        return 0;
    uint64_t rest = *number >> 32 ? *number / base : (uint32_t)*number / base;
    uint32_t digit = (uint32_t)*number - (uint32_t)rest * base;
    *number = rest;
    return digit;
}

/* `index` must lie in the block. */
LULL_FUNCTION void audit_candidate(LULL_GLOBAL const struct audit_block *block, uint64_t index,
                                   uint16_t *units)
{
    LULL_GLOBAL const uint16_t *all = audit_block_units(block);
    for (uint32_t at = 0; at < block->length; at++)
        if (at - block->word_at >= block->word_length)
            units[at] =
                all[block->places[at].start + audit_take_digit(&index, block->places[at].count)];
    for (uint32_t i = 0; i < block->word_length; i++)
        units[block->word_at + i] = all[block->words + index * block->word_length + i];
}

LULL_FUNCTION void audit_hit(LULL_GLOBAL struct audit_hits *hits, uint64_t index)
{
    uint32_t slot = lull_atomic_add(&hits->count, 1u);
    if (slot < AUDIT_HIT_CAPACITY)
        hits->index[slot] = index;
    else
        hits->overflowed = 1; /* the count alone could wrap */
}
