/* SHA-512's words on a device, and their rotation on NVIDIA's.
 *
 * There, shifts, logic and additions share one pipe, which SHA-512 fills while the multiply-add
 * pipe idles. So the rotations that allow it are done by multiplying, which gains 7% on an H100.
 * Moving additions instead loses: a multiplication with a 64-bit result holds up both pipes. */
typedef uint64_t sha512_word;

#if LULL_NVIDIA_ARCH >= 80
#define SHA512_OWN_ROTATE

/* The low half of high:low >> bits, for bits from 17 to 31. A dot product picks the upper 16 bits
 * of `low`. Read as a float they are subnormal, so scaling them toward zero shifts them exactly. */
LULL_FUNCTION uint32_t shift_by_multiplying(uint32_t high, uint32_t low, int bits)
{
    uint32_t scale = (uint32_t)(127 + 16 - bits) << 23, shifted;
    asm("dp2a.lo.u32.u32 %0, %1, 0x100, 0;" : "=r"(shifted) : "r"(low));
    asm("mul.rz.f32 %0, %0, %1;" : "+r"(shifted) : "r"(scale));
    asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(shifted) : "r"(high), "r"(1u << (32 - bits)));
    return shifted;
}

LULL_FUNCTION uint64_t sha512_rotate(uint64_t x, int bits)
{
    if (bits % 32 <= 16)
        return x >> bits | x << (64 - bits);
    uint32_t low, high;
    if (bits < 32)
        asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(x));
    else
        asm("mov.b64 {%1, %0}, %2;" : "=r"(low), "=r"(high) : "l"(x));
    asm("mov.b64 %0, {%1, %2};"
        : "=l"(x)
        : "r"(shift_by_multiplying(high, low, bits % 32)),
          "r"(shift_by_multiplying(low, high, bits % 32)));
    return x;
}
#endif
