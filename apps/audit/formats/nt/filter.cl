/* The Bloom filters of device_filter.h: their keys, and how they are read. */

#define KEYS 4
#define COARSE_SHIFT 15 /* leaves a key's byte */
#define COARSE_WORDS (1u << (30 - COARSE_SHIFT))

/* The keys of a state after step `last`, for which that step's word need not be known. */
LULL_FUNCTION void keys_after(int last, const uint32_t *state, uint32_t *keys)
{
    keys[0] = md4_sum_of(last, state) - md4_mix(last, state);
#pragma unroll
    for (int i = 1; i < KEYS; i++)
        keys[i] = md4_sum_of(last - KEYS + i, state);
}

LULL_FUNCTION uint32_t filter_place(uint32_t shift, uint32_t which, uint32_t key)
{
    return COARSE_WORDS + (which << (32 - shift) | key >> shift);
}

LULL_FUNCTION uint32_t filter_bits(uint32_t key)
{
    return lull_rotate_left(1, key) | lull_rotate_left(1, key >> 5);
}

LULL_FUNCTION bool word_passes(uint32_t word, uint32_t key)
{
    return !(~word & filter_bits(key));
}

/* The key's bit, in each byte of a word. */
LULL_FUNCTION uint32_t coarse_bits(uint32_t key)
{
    return lull_rotate_left(0x01010101, key);
}
