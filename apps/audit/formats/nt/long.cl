/* NT for passwords that need several blocks of MD4: an item hashes one candidate in full. */

LULL_KERNEL void nt_long(LULL_GLOBAL const struct audit_block *block,
                         LULL_GLOBAL const uint32_t *filters, uint32_t filter_shift,
                         LULL_GLOBAL struct audit_hits *hits, uint64_t first, uint64_t count)
{
    if (lull_item(0) >= count)
        return;
    uint16_t units[160];
    uint32_t length = block->length, padded = (length + 4) / 32 * 32 + 32;
    audit_candidate(block, first + lull_item(0), units);
    for (uint32_t at = length; at < padded; at++)
        units[at] = at == length ? 0x80 : at == padded - 4 ? 16 * length : 0;

    uint32_t sum[4] = {MD4_A, MD4_D, MD4_C, MD4_B};
    for (uint32_t done = 0; done < padded; done += 32) {
        uint32_t words[16], state[4] = {sum[0], sum[1], sum[2], sum[3]};
#pragma unroll
        for (int i = 0; i < 16; i++)
            words[i] = units[done + 2 * i] | (uint32_t)units[done + 2 * i + 1] << 16;
#pragma unroll
        for (int step = 0; step < 48; step++)
            md4_step(step, state, words);
#pragma unroll
        for (int i = 0; i < 4; i++)
            sum[i] += state[i];
    }

    uint32_t state[4] = {sum[0] - MD4_A, sum[1] - MD4_D, sum[2] - MD4_C, sum[3] - MD4_B};
    uint32_t keys[KEYS];
    keys_after(47, state, keys);
#pragma unroll
    for (int i = 0; i < KEYS; i++)
        if (!word_passes(filters[filter_place(filter_shift, i, keys[i])], keys[i]))
            return;
    audit_hit(hits, first + lull_item(0));
}
