/* A pattern is a row of character sets, perhaps around words. It expands into blocks, since a
 * block needs each place to be one unit wide and its size to fit in 64 bits. */
#ifndef AUDIT_CANDIDATES_PATTERN_H
#define AUDIT_CANDIDATES_PATTERN_H

#include "candidates/codec.h"

struct audit_set {
    const struct audit_symbol *symbols;
    uint32_t count;
};

struct audit_pattern {
    uint32_t length; /* of `sets` */
    struct audit_set sets[AUDIT_MAX_LENGTH];
    uint32_t word_at; /* the words come before this set */
    uint32_t word_length;
    const uint16_t *words;
    uint64_t word_count; /* 1, with a word_length of 0, if there are none */
};

/* A number that no block has had. */
uint64_t audit_new_edition(void);

struct audit_run;

/* Start with zeros. It may be started again and again. */
struct audit_expansion {
    const struct audit_format *format;
    struct audit_pattern pattern;
    bool has_more;
    struct audit_run *runs;
    uint16_t *units;
    size_t run_capacity, unit_capacity;
    struct {
        uint32_t first_run, run_count;
        uint32_t shortest_rest; /* units, of this set and those after it */
        uint32_t run, member;   /* the current choice */
        bool is_pinned;         /* to `member`, because the block is full */
    } wheels[AUDIT_MAX_LENGTH];
};

int audit_expansion_start(struct audit_expansion *expansion, const struct audit_pattern *pattern,
                          const struct audit_format *format);

/* The block points into the expansion and the pattern. Returns false at the end. */
bool audit_expansion_next(struct audit_expansion *expansion, struct audit_block *block);
void audit_expansion_free(struct audit_expansion *expansion);

#endif
