/* Fills the filters of device_filter.h: an item enters one target. */

/* As in device_filter.h. */
struct nt_ending {
    uint32_t last;
    uint32_t words[16];
};

LULL_KERNEL void nt_fill(LULL_GLOBAL const uint32_t *digests, uint32_t count,
                         struct nt_ending ending, LULL_GLOBAL uint32_t *filters, uint32_t shift)
{
    if (lull_item(0) >= count)
        return;
    LULL_GLOBAL const uint32_t *digest = digests + 4 * lull_item(0);
    uint32_t state[4] = {digest[0] - MD4_A, digest[3] - MD4_D, digest[2] - MD4_C,
                         digest[1] - MD4_B};
    uint32_t keys[KEYS];
#pragma unroll
    for (int step = 47; step >= 40; step--) {
        if (step == ending.last)
            keys_after(step, state, keys);
        state[step % 4] = md4_sum_of(step, state) - md4_mix(step, state) -
                          ending.words[md4_word(step)] - md4_constant(step);
    }
#pragma unroll
    for (int i = 0; i < KEYS; i++)
        lull_atomic_or(filters + filter_place(shift, i, keys[i]), filter_bits(keys[i]));
    uint32_t byte = keys[0] >> COARSE_SHIFT;
    lull_atomic_or(filters + byte / 4, coarse_bits(keys[0]) & 0xffu << byte % 4 * 8);
}
