/* How the searchers recognise a result. This file is also part of the kernel's source.
 *
 * A result is its two halves before the final permutation, with round 15's in the low bits. A few
 * targets form a sieve, which works on planes. What passes it, or everything if there is no sieve,
 * meets a Bloom filter on the low half, and then an exact table. */
#ifndef AUDIT_FORMATS_DES_FILTER_H
#define AUDIT_FORMATS_DES_FILTER_H

#ifndef DES_MEMORY
#include <stdint.h>
#define DES_MEMORY
#define DES_FUNCTION static inline __attribute__((always_inline))
#endif

enum { DES_SIEVE_BOXES = 4, DES_SIEVE_TARGETS = 16 };

/* A target's bits from the first boxes of round 15, each spread over a word. */
struct des_sieve {
    uint32_t planes[4 * DES_SIEVE_BOXES];
};

/* The Bloom filter's words follow, and then the table's slots, of 64 bits with 0 for none. */
struct des_filter {
    uint32_t sieve_count; /* 0 if there are too many targets for it */
    uint32_t word_mask, slot_mask;
    uint32_t padding; /* to align the slots */
    struct des_sieve sieve[DES_SIEVE_TARGETS];
};

DES_FUNCTION DES_MEMORY const uint32_t *des_filter_words(DES_MEMORY const struct des_filter *filter)
{
    return (DES_MEMORY const uint32_t *)(filter + 1);
}

/* A half's low bits choose a word, and its top ten choose two bits in it. */
#define DES_FILTER_PASSES(word, half) ((word) >> ((half) >> 27) & (word) >> ((half) >> 22 & 31) & 1)

/* The slot that has the result, or else the empty one where it would go. */
DES_FUNCTION DES_MEMORY const uint64_t *des_filter_slot(DES_MEMORY const struct des_filter *filter,
                                                        uint64_t result)
{
    DES_MEMORY const uint64_t *slots =
        (DES_MEMORY const uint64_t *)(des_filter_words(filter) + filter->word_mask + 1);
    uint32_t at = (result ^ result >> 32) * 0x9e3779b97f4a7c15 >> 32;
    while (slots[at & filter->slot_mask] && slots[at & filter->slot_mask] != result)
        at++;
    return &slots[at & filter->slot_mask];
}

#endif
