/* The CPU's Bloom filters, which reject a candidate some steps before the end of MD4.
 *
 * The last steps add words that are zero in a short password, so they can be undone once for each
 * target. Each of the four steps before them gives a key, its sum before the rotation, and each
 * key has a filter. A key's high bits choose a word there, and its low ten choose two bits. */
#ifndef AUDIT_FORMATS_NT_FILTER_H
#define AUDIT_FORMATS_NT_FILTER_H

#include "formats/format.h"

enum { NT_KEYS = 4 };

struct nt_filter {
    uint32_t shift;  /* leaves a key's word */
    uint32_t size;   /* of each key's filter, in words */
    uint32_t *words; /* each key's filter in turn */
};

/* Step 47 adds word 15, which is always zero; steps 46 and 45 add words 7 and 11. Passwords of
 * several blocks allow no short cut. */
static inline int nt_first_key_step(uint32_t length)
{
    return length < 14 ? 41 : length < 28 ? 43 : 44;
}

/* A filter for so many targets, without its words. */
struct nt_filter audit_nt_filter_shape(uint32_t targets);

/* Gives the filter that all threads with these targets share. Releasing accepts NULL. */
int audit_nt_filter_acquire(const struct audit_targets *targets, int first_step,
                            const struct nt_filter **filter);
void audit_nt_filter_release(const struct nt_filter *filter);

static inline size_t nt_filter_bytes(const struct nt_filter *filter)
{
    return (size_t)NT_KEYS * filter->size * sizeof *filter->words;
}

static inline uint32_t *nt_filter_of(const struct nt_filter *filter, size_t which)
{
    return filter->words + which * filter->size;
}

static inline bool nt_filter_passes(const struct nt_filter *filter, int which, uint32_t key)
{
    uint32_t word = nt_filter_of(filter, which)[key >> filter->shift];
    return word >> (key & 31) & word >> (key >> 5 & 31) & 1;
}

#endif
