/* A mode is a sequence of patterns. The sequence depends on the plan and the format alone, so a
 * position in it means the same on every device and in every later release. */
#ifndef AUDIT_CANDIDATES_MODE_H
#define AUDIT_CANDIDATES_MODE_H

#include "candidates/mask.h"
#include "candidates/space.h"

struct audit_mode {
    /* Returns 1, or 0 at the end. The pattern is valid until the next call. */
    int (*next)(struct audit_mode *mode, struct audit_pattern *pattern);
    void (*close)(struct audit_mode *mode);
    double size;       /* candidates in all, as far as is known by now; 0 if unknown */
    uint64_t checksum; /* of what it reads besides the plan */
    uint64_t unusable; /* words that were passed over for their encoding */
    uint64_t too_long; /* or for the format's limit */
    int64_t padding;   /* words that end in a blank, less those that do not */
    bool takes_share;  /* it has left out other nodes' candidates itself */
};

struct audit_mode_setup {
    const struct audit_plan *plan;
    const struct audit_codec *codec;
    const struct audit_mask *mask; /* just ?w if the user gave none */
};

typedef int audit_mode_open(const struct audit_mode_setup *setup, struct audit_mode **mode);
audit_mode_open audit_lengths_open, audit_words_open, audit_incremental_open;

#endif
