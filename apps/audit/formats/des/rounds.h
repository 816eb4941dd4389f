/* Bitsliced DES, for the CPU and the kernel alike. A plane holds one bit of many candidates; plane
 * 0 of a half is its most significant bit. Every loop here must unroll, to leave constant indices.
 *
 * Before this come tables.h, the circuits, and:
 *   des_plane       a type of one or more 32-bit words
 *   DES_FUNCTION    what inlines a function
 *   DES_UNROLL      what unrolls a loop
 *   DES_MEMORY      the address space of buffers
 *   des_expand(right, at, salt), place `at` of the salted expansion, and its type des_salting */
#ifndef AUDIT_FORMATS_DES_ROUNDS_H
#define AUDIT_FORMATS_DES_ROUNDS_H

/* Which of the key's 56 bits starts at place `at` of its two halves. */
DES_FUNCTION int des_key_bit(int at)
{
    const uint8_t choice[56] = DES_PC1;
    return choice[at] - 1 - choice[at] / 8;
}

DES_FUNCTION void des_box(int box, const des_plane *in, des_plane *left)
{
    /* clang-format off */
    switch (box) {
    case 0: des_box1(in, left); break;
    case 1: des_box2(in, left); break;
    case 2: des_box3(in, left); break;
    case 3: des_box4(in, left); break;
    case 4: des_box5(in, left); break;
    case 5: des_box6(in, left); break;
    case 6: des_box7(in, left); break;
    default: des_box8(in, left);
    }
    /* clang-format on */
}

/* Part of a round: boxes `from` up to `to`, with the key's halves rotated for it. */
DES_FUNCTION void des_boxes(des_plane *left, const des_plane *right, const des_plane *c,
                            const des_plane *d, des_salting salt, int from, int to)
{
    const uint8_t choice[48] = DES_PC2;
    DES_UNROLL
    for (int box = from; box < to; box++) {
        des_plane in[6];
        DES_UNROLL
        for (int i = 0; i < 6; i++) {
            int at = 6 * box + i, bit = (choice[at] - 1) % 28;
            in[i] = des_expand(right, at, salt) ^ (box < 4 ? c[bit] : d[bit]);
        }
        des_box(box, in, left);
    }
}

/* Round 15 gives half of the result. After its first boxes, this returns the candidates that agree
 * so far with one of a few targets. */
DES_FUNCTION des_plane des_sieve(const des_plane *left, DES_MEMORY const struct des_sieve *targets,
                                 uint32_t count)
{
    const uint8_t shuffle[32] = DES_P;
    const des_plane none = {0};
    des_plane passed = none;
    for (uint32_t target = 0; target < count; target++) {
        des_plane differs = none;
        DES_UNROLL
        for (int i = 0; i < 32; i++)
            if (shuffle[i] <= 4 * DES_SIEVE_BOXES)
                differs |= left[i] ^ targets[target].planes[shuffle[i] - 1];
        passed |= ~differs;
    }
    return passed;
}

/* The bits of `ones` where the mask is set, and of `zeros` elsewhere. */
DES_FUNCTION des_plane des_merge(uint32_t mask, des_plane ones, des_plane zeros)
{
#ifdef DES_GATE
    const des_plane none = {0};
    return DES_GATE(0xca, none + mask, ones, zeros);
#else
    return (ones & mask) | (zeros & ~mask);
#endif
}

/* Turns planes into values: in each word of values[i] is the half of that word's candidate i. */
DES_FUNCTION void des_transpose(const des_plane *planes, des_plane *values)
{
    DES_UNROLL
    for (int i = 0; i < 32; i++)
        values[i] = planes[31 - i];
    DES_UNROLL
    for (int level = 0; level < 5; level++) {
        int step = 16 >> level;
        uint32_t low = 0xffffffffu / ((1u << step) + 1);
        DES_UNROLL
        for (int i = 0; i < 32; i++) {
            if (i & step)
                continue;
            des_plane first = values[i], second = values[i + step];
            values[i] = des_merge(low, first, second << step);
            values[i + step] = des_merge(low, first >> step, second);
        }
    }
}

#endif
