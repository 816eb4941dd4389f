/* Masks, in John the Ripper's spelling. */
#ifndef AUDIT_CANDIDATES_MASK_H
#define AUDIT_CANDIDATES_MASK_H

#include "candidates/pattern.h"

enum { AUDIT_CUSTOM_SETS = 9 };

struct audit_mask {
    struct audit_pattern pattern; /* with no words yet */
    bool has_word;                /* ?w stands at pattern.word_at */
};

/* `custom` has the texts of ?1 to ?9, or NULLs. Free the mask even after a failure. */
int audit_mask_parse(const char *text, const char *const custom[AUDIT_CUSTOM_SETS],
                     const struct audit_codec *codec, struct audit_mask *mask);
void audit_mask_free(struct audit_mask *mask);

/* How many candidates the sets give together. */
double audit_pattern_size(const struct audit_pattern *pattern);

#endif
