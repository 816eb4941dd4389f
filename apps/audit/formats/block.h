/* A block of candidates of one length: the form in which every mode hands them to a format. */
#ifndef AUDIT_FORMATS_BLOCK_H
#define AUDIT_FORMATS_BLOCK_H

#include <stdint.h>

enum { AUDIT_MAX_LENGTH = 125, AUDIT_MAX_CHOICES = 4096 };

/* The units, bytes or UTF-16 code units, that may stand at one place. */
struct audit_place {
    const uint16_t *units;
    uint32_t count; /* 1 .. AUDIT_MAX_CHOICES; 1, with no units, at a place that a word fills */
};

/* Every word with every choice at the other places. Candidate number i has word i / per_word;
 * i % per_word is read as a number whose lowest digit chooses at the first place. */
struct audit_block {
    uint64_t edition; /* no two blocks in a process share one */
    uint32_t length;  /* may be 0 */
    struct audit_place places[AUDIT_MAX_LENGTH];
    uint64_t per_word; /* the product of the places' counts */
    uint32_t word_at, word_length;
    const uint16_t *words; /* word_count * word_length units */
    uint64_t word_count;   /* 1, with a word_length of 0, for a plain mask */
};

static inline uint64_t audit_block_size(const struct audit_block *block)
{
    return block->per_word * block->word_count;
}

static inline void audit_block_candidate(const struct audit_block *block, uint64_t index,
                                         uint16_t *units)
{
    uint64_t word = index / block->per_word, rest = index % block->per_word;
    for (uint32_t at = 0; at < block->length; at++) {
        const struct audit_place *place = &block->places[at];
        if (!place->units) {
            units[at] = block->words[word * block->word_length + at - block->word_at];
            continue;
        }
        units[at] = place->units[rest % place->count];
        rest /= place->count;
    }
}

#endif
