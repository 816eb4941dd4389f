/* The search's random numbers: SplitMix64. */
#ifndef SBOX_SEARCH_RANDOM_H
#define SBOX_SEARCH_RANDOM_H

#include <stdint.h>

static inline uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline int random_below(uint64_t *state, int limit)
{
    return (int)((random_bits(state) >> 32) * (uint64_t)limit >> 32);
}

/* From 0 up to 1. */
static inline double random_share(uint64_t *state)
{
    return (double)(random_bits(state) >> 11) * 0x1p-53;
}

#endif
