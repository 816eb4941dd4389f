/* The arguments of the kernel, whose source this file is part of. */
#ifndef AUDIT_FORMATS_DES_LAUNCH_H
#define AUDIT_FORMATS_DES_LAUNCH_H

#ifndef LULL_KERNEL
#include <stdint.h>
#endif

/* Keys are read as rows: a unit's eight planes for 32 candidates. The first rows of the buffer have
 * each byte in every lane. */
enum { DES_BYTE_ROWS = 256 };

/* Divides any number under 2^31, as (2 * number * factor >> 32) >> shift. */
struct des_divisor {
    uint32_t factor, shift;
};

struct des_launch_place {
    uint32_t count; /* 1 at a word's place */
    struct des_divisor by_count;
    uint32_t first_digit;
    uint32_t stride; /* or 32, if it is more */
    uint32_t period; /* of its strip; 0 if it has a row for each digit, and then the first again */
    uint32_t row;    /* its first */
};

struct des_launch {
    uint64_t first; /* the candidate in the first item's first lane */
    uint64_t words; /* where its word is in the buffer, in bytes */
    uint32_t items;
    uint32_t word_at, word_length;
    uint32_t word_offset;        /* on the words' strips, if they have them */
    uint32_t swap[12], keep[12]; /* the salt's bits, and their complements */
    struct des_launch_place places[8];
};

#endif
