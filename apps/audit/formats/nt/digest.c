/* The plain implementation of the NT hash. */
#include "formats/nt/md4.h"
#include "formats/nt/nt.h"

#include <string.h>

void audit_nt_digest(const uint16_t *units, uint32_t length, uint8_t digest[NT_DIGEST])
{
    /* The padding is at least one unit, and the count of bits four. */
    uint32_t words[(AUDIT_MAX_LENGTH + 4) / 32 * MD4_WORDS + MD4_WORDS], sum[4];
    uint32_t used = ((length + 4) / 32 + 1) * MD4_WORDS;
    memset(words, 0, used * sizeof *words);
    for (uint32_t at = 0; at <= length; at++)
        words[at / 2] |= (uint32_t)(at < length ? units[at] : 0x80) << at % 2 * 16;
    words[used - 2] = 16 * length;

    memcpy(sum, md4_start, sizeof sum);
    for (uint32_t done = 0; done < used; done += MD4_WORDS) {
        uint32_t state[4] = {sum[0], sum[1], sum[2], sum[3]};
#pragma GCC unroll 48
        for (int step = 0; step < MD4_STEPS; step++)
            md4_step(state, words + done, step);
        for (int i = 0; i < 4; i++)
            sum[i] += state[i];
    }
    for (int i = 0; i < NT_DIGEST; i++)
        digest[i] = sum[i / 4] >> i % 4 * 8;
}
