/* Lays out a salt's targets as filter.h describes. */
#include "formats/des/targets.h"

#include "formats/des/cipher.h"
#include "formats/des/filter.h"
#include "formats/des/tables.h"

#include <string.h>

enum { WORDS_PER_TARGET = 16, MIN_WORDS = 256, MAX_WORDS = 1 << 22, SLOTS_PER_TARGET = 2 };

static size_t power_of_two(size_t least)
{
    size_t power = 1;
    while (power < least)
        power *= 2;
    return power;
}

static size_t word_count(const struct audit_targets *targets)
{
    size_t words = power_of_two((size_t)WORDS_PER_TARGET * targets->count);
    return words < MIN_WORDS ? MIN_WORDS : words > MAX_WORDS ? MAX_WORDS : words;
}

static size_t slot_count(const struct audit_targets *targets)
{
    return power_of_two((size_t)SLOTS_PER_TARGET * targets->count);
}

size_t audit_des_filter_bytes(const struct audit_targets *targets)
{
    return sizeof(struct des_filter) + word_count(targets) * sizeof(uint32_t) +
           slot_count(targets) * sizeof(uint64_t);
}

static void add_to_sieve(struct des_filter *filter, uint32_t half)
{
    static const uint8_t shuffle[32] = DES_P;
    struct des_sieve *sieve = &filter->sieve[filter->sieve_count++];
    for (int i = 0; i < 32; i++)
        if (shuffle[i] <= 4 * DES_SIEVE_BOXES)
            sieve->planes[shuffle[i] - 1] = -(half >> (31 - i) & 1);
}

void audit_des_filter_fill(const struct audit_targets *targets, void *memory)
{
    struct des_filter *filter = memset(memory, 0, audit_des_filter_bytes(targets));
    filter->word_mask = word_count(targets) - 1;
    filter->slot_mask = slot_count(targets) - 1;
    uint32_t *words = (uint32_t *)des_filter_words(filter);
    for (size_t i = 0; i < targets->count; i++) {
        uint64_t result = audit_des_halves(audit_des_load(targets->digests + i * DES_DIGEST));
        uint32_t half = (uint32_t)result;
        if (targets->count <= DES_SIEVE_TARGETS)
            add_to_sieve(filter, half);
        words[half & filter->word_mask] |= 1u << (half >> 27) | 1u << (half >> 22 & 31);
        *(uint64_t *)des_filter_slot(filter, result) = result;
    }
}
