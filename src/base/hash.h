/* Small, fast, non-cryptographic hashes for table keys. The names and checksums of stored files
 * depend on their values. */
#ifndef LULL_BASE_HASH_H
#define LULL_BASE_HASH_H

#include <stdint.h>

static inline uint64_t ll_hash(uint64_t seed, uint64_t value)
{
    uint64_t mixed = (seed ^ value) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return mixed ^ mixed >> 29;
}

static inline uint64_t ll_hash_text(uint64_t seed, const char *text)
{
    for (; *text; text++)
        seed = ll_hash(seed, (unsigned char)*text);
    return seed;
}

#endif
