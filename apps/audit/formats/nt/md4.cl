/* MD4's steps (RFC 1320), for all of NT's kernels. `step` is always a constant once loops are
 * unrolled. */

#define MD4_A 0x67452301u
#define MD4_B 0xefcdab89u
#define MD4_C 0x98badcfeu
#define MD4_D 0x10325476u

#define MD4_REVERSED(n) (((n)&1) << 3 | ((n)&2) << 1 | ((n)&4) >> 1 | ((n)&8) >> 3)

LULL_FUNCTION int md4_word(int step)
{
    return step < 16 ? step : step < 32 ? step % 4 * 4 + step / 4 % 4 : MD4_REVERSED(step);
}

LULL_FUNCTION uint32_t md4_constant(int step)
{
    return step < 16 ? 0 : step < 32 ? 0x5a827999u : 0x6ed9eba1u;
}

LULL_FUNCTION uint32_t md4_shift(int step)
{
    return (step < 16 ? 0x130b0703 : step < 32 ? 0x0d090503 : 0x0f0b0903) >> step % 4 * 8 & 31;
}

/* The result of step s is kept in state[s % 4], so the state starts as a, d, c, b. */
LULL_FUNCTION uint32_t md4_mix(int step, const uint32_t *state)
{
    uint32_t x = state[(step + 3) % 4], y = state[(step + 2) % 4], z = state[(step + 1) % 4];
#if LULL_NVIDIA_ARCH
    /* Left to itself, the compiler shares terms between steps, and needs more instructions. */
    uint32_t mixed;
    if (step < 16)
        asm("lop3.b32 %0, %1, %2, %3, 0xca;" : "=r"(mixed) : "r"(x), "r"(y), "r"(z));
    else if (step < 32)
        asm("lop3.b32 %0, %1, %2, %3, 0xe8;" : "=r"(mixed) : "r"(x), "r"(y), "r"(z));
    else
        asm("lop3.b32 %0, %1, %2, %3, 0x96;" : "=r"(mixed) : "r"(x), "r"(y), "r"(z));
    return mixed;
#else
    return step < 16 ? z ^ (x & (y ^ z)) : step < 32 ? (x & y) | (z & (x | y)) : x ^ y ^ z;
#endif
}

LULL_FUNCTION void md4_step(int step, uint32_t *state, const uint32_t *words)
{
    uint32_t sum =
        state[step % 4] + md4_mix(step, state) + words[md4_word(step)] + md4_constant(step);
    state[step % 4] = lull_rotate_left(sum, md4_shift(step));
}

/* A step's sum, from its result. */
LULL_FUNCTION uint32_t md4_sum_of(int step, const uint32_t *state)
{
    return lull_rotate_left(state[step % 4], 32 - md4_shift(step));
}
