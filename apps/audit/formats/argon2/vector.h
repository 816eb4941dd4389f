/* The vector operations of Argon2's compression function, at the level being compiled. */
#ifndef AUDIT_FORMATS_ARGON2_VECTOR_H
#define AUDIT_FORMATS_ARGON2_VECTOR_H

#include <stdint.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { WIDTH = AUDIT_SIMD_BYTES / 8 };
typedef uint64_t vector __attribute__((vector_size(AUDIT_SIMD_BYTES), may_alias));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vector){__VA_ARGS__})
#endif

static inline vector multiply_low_halves(vector a, vector b)
{
#if AUDIT_SIMD_BYTES == 64
    return (vector)_mm512_mul_epu32((__m512i)a, (__m512i)b);
#elif AUDIT_SIMD_BYTES == 32
    return (vector)_mm256_mul_epu32((__m256i)a, (__m256i)b);
#elif defined __x86_64__
    return (vector)_mm_mul_epu32((__m128i)a, (__m128i)b);
#else
    return (a & UINT32_MAX) * (b & UINT32_MAX);
#endif
}

static inline vector rotate_right(vector words, int bits)
{
#if AUDIT_SIMD_BYTES == 32
    if (bits % 8 == 0) {
        uint64_t order = 0x0706050403020100u >> bits | 0x0706050403020100u << (64 - bits);
        uint64_t upper = order + 0x0808080808080808;
        return (vector)_mm256_shuffle_epi8((__m256i)words,
                                           (__m256i)(vector){order, upper, order, upper});
    }
#elif AUDIT_SIMD_BYTES == 16 && defined __x86_64__
    if (bits == 32)
        return (vector)_mm_shuffle_epi32((__m128i)words, _MM_SHUFFLE(2, 3, 0, 1));
#endif
#if AUDIT_SIMD_BYTES < 64
    if (bits == 63)
        return words >> 63 | (words + words);
#endif
    return words >> bits | words << (64 - bits);
}

/* Swaps the odd runs of `run` words in `*a` with the even ones in `*b`. */
static inline void swap_runs(vector *a, vector *b, int run)
{
    vector x = *a, y = *b;
#if AUDIT_SIMD_BYTES == 64
    *a = run == 1   ? SHUFFLE(x, y, 0, 8, 2, 10, 4, 12, 6, 14)
         : run == 2 ? SHUFFLE(x, y, 0, 1, 8, 9, 4, 5, 12, 13)
                    : SHUFFLE(x, y, 0, 1, 2, 3, 8, 9, 10, 11);
    *b = run == 1   ? SHUFFLE(x, y, 1, 9, 3, 11, 5, 13, 7, 15)
         : run == 2 ? SHUFFLE(x, y, 2, 3, 10, 11, 6, 7, 14, 15)
                    : SHUFFLE(x, y, 4, 5, 6, 7, 12, 13, 14, 15);
#elif AUDIT_SIMD_BYTES == 32
    *a = run == 1 ? SHUFFLE(x, y, 0, 4, 2, 6) : SHUFFLE(x, y, 0, 1, 4, 5);
    *b = run == 1 ? SHUFFLE(x, y, 1, 5, 3, 7) : SHUFFLE(x, y, 2, 3, 6, 7);
#else
    (void)run;
    *a = SHUFFLE(x, y, 0, 2);
    *b = SHUFFLE(x, y, 1, 3);
#endif
}

/* Transposes the square whose rows are every second vector. */
static inline void transpose_alternate(vector *rows)
{
#pragma GCC unroll 3
    for (int run = 1; run < WIDTH; run *= 2)
#pragma GCC unroll 8
        for (int row = 0; row < WIDTH; row++)
            if (!(row & run))
                swap_runs(&rows[2 * row], &rows[2 * (row + run)], run);
}

#endif
