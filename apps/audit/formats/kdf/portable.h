/* Lets the host compile the headers that it shares with the kernels. */
#ifndef AUDIT_FORMATS_KDF_PORTABLE_H
#define AUDIT_FORMATS_KDF_PORTABLE_H

#include <stdbool.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are filled by copying bytes");

#define LULL_FUNCTION static inline __attribute__((always_inline))
#define LULL_TABLE static const
#define LULL_UNROLL _Pragma("GCC unroll 16")
#define LULL_NO_UNROLL _Pragma("GCC unroll 1")

LULL_FUNCTION uint32_t lull_multiply_high(uint32_t a, uint32_t b)
{
    return (uint64_t)a * b >> 32;
}

#endif
