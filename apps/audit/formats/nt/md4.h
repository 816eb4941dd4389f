/* MD4's compression function (RFC 1320), a step at a time. */
#ifndef AUDIT_FORMATS_NT_MD4_H
#define AUDIT_FORMATS_NT_MD4_H

#include <stdint.h>

enum { MD4_STEPS = 48, MD4_WORDS = 16 };

static const uint32_t md4_start[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
static const uint32_t md4_constant[3] = {0, 0x5a827999, 0x6ed9eba1};
static const uint8_t md4_shift[3][4] = {{3, 7, 11, 19}, {3, 5, 9, 13}, {3, 9, 11, 15}};
static const uint8_t md4_word[MD4_STEPS] = {
    0, 1, 2,  3,  4, 5, 6,  7,  8, 9, 10, 11, 12, 13, 14, 15, 0, 4, 8, 12, 1, 5,  9, 13,
    2, 6, 10, 14, 3, 7, 11, 15, 0, 8, 4,  12, 2,  10, 6,  14, 1, 9, 5, 13, 3, 11, 7, 15};

/* These serve words and vectors of words alike. */
#define MD4_ROTATE(x, bits) ((x) << (bits) | (x) >> (32 - (bits)))
#define MD4_MIX(step, x, y, z)                         \
    ((step) < 16   ? (z) ^ ((x) & ((y) ^ (z)))         \
     : (step) < 32 ? (y) ^ (((x) ^ (y)) & ((y) ^ (z))) \
                   : (x) ^ (y) ^ (z))

/* The state is {a, b, c, d}; the steps write a, d, c and b in turn. */
#define MD4_WRITTEN(step) ((MD4_STEPS - (step)) & 3)
#define MD4_MIX_STATE(step, state)                                                    \
    MD4_MIX(step, (state)[MD4_WRITTEN((step) + 3)], (state)[MD4_WRITTEN((step) + 2)], \
            (state)[MD4_WRITTEN((step) + 1)])
#define MD4_SHIFT(step) md4_shift[(step) / 16][(step) % 4]

static inline void md4_step(uint32_t state[4], const uint32_t words[MD4_WORDS], int step)
{
    uint32_t sum = state[MD4_WRITTEN(step)] + MD4_MIX_STATE(step, state) + words[md4_word[step]] +
                   md4_constant[step / 16];
    state[MD4_WRITTEN(step)] = MD4_ROTATE(sum, MD4_SHIFT(step));
}

#define MD4_UNDO(step, state, word)                                                              \
    ((state)[MD4_WRITTEN(step)] = MD4_ROTATE((state)[MD4_WRITTEN(step)], 32 - MD4_SHIFT(step)) - \
                                  MD4_MIX_STATE(step, state) - (word)-md4_constant[(step) / 16])

static inline int md4_last_use(uint32_t word)
{
    /* The last round takes the words in bit-reversed order, which is its own inverse. */
    return 32 + md4_word[32 + word];
}

/* The state after the last step, if a message of one block has this digest. */
static inline void md4_final_state(const uint8_t *digest, uint32_t state[4])
{
    for (int i = 0; i < 4; i++, digest += 4)
        state[i] = (digest[0] | digest[1] << 8 | digest[2] << 16 | (uint32_t)digest[3] << 24) -
                   md4_start[i];
}

#endif
