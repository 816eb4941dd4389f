/* The candidates of a search, as a numbered sequence of pieces of blocks. */
#ifndef AUDIT_CANDIDATES_SPACE_H
#define AUDIT_CANDIDATES_SPACE_H

#include "candidates/mask.h"

#include <stdatomic.h>

/* A larger space may be begun; its search fails on reaching this position. */
#define AUDIT_MAX_POSITION (UINT64_C(1) << 62)

struct audit_plan {
    const char *mask, *custom_sets[AUDIT_CUSTOM_SETS];
    const char *wordlist;       /* "-" for standard input */
    const char *incremental;    /* the name of built-in statistics, or a file of them */
    int min_length, max_length; /* in characters; -1 if not given */
    struct {
        uint32_t first, last, count; /* from 1; all 0 for the whole */
    } node;
    bool keeps_order; /* words come one by one, as the list has them */
    bool may_cut; /* a format that cuts long passwords cuts a long mask, rather than refuse it */
    int words_fd; /* unless 0, gives the word list's bytes */
    const atomic_bool *cancel;
};

/* Candidates first .. first + count - 1 of the block stand at `position` onwards. */
struct audit_piece {
    struct audit_block block;
    uint64_t first, count, position;
};

struct audit_space;

/* The plan and the codec must outlive the space. */
int audit_space_open(const struct audit_plan *plan, const struct audit_codec *codec,
                     struct audit_space **space);
void audit_space_close(struct audit_space *space);

/* Returns 1, or 0 at the end. What the piece points to is valid until the next call. */
int audit_space_next(struct audit_space *space, struct audit_piece *piece);

/* How many candidates there are, as far as is known by now; 0 if unknown. */
double audit_space_size(const struct audit_space *space);

/* Changes when a word list or a file of statistics does. */
uint64_t audit_space_checksum(const struct audit_space *space);

/* Says so, if words had to be passed over, look padded, or there were none. */
void audit_space_warn(const struct audit_space *space);

#endif
