/* How common each length is, and each character at each place of each length. */
#ifndef AUDIT_CANDIDATES_STATISTICS_H
#define AUDIT_CANDIDATES_STATISTICS_H

#include "text/encoding.h"

enum { AUDIT_STATISTICS_LENGTH = 24, AUDIT_STATISTICS_CHARACTERS = 256 };

/* Weights are above 0, and only their ratios count. */
struct audit_statistics {
    uint32_t count;
    uint32_t characters[AUDIT_STATISTICS_CHARACTERS];
    double lengths[AUDIT_STATISTICS_LENGTH + 1];
    double weights[AUDIT_STATISTICS_LENGTH + 1][AUDIT_STATISTICS_LENGTH]
                  [AUDIT_STATISTICS_CHARACTERS];
};

/* Returns false if there is no such built-in set. */
bool audit_statistics_built_in(const char *name, struct audit_statistics *statistics);
const char *audit_statistics_name(size_t index); /* NULL past the last */

int audit_statistics_read(const char *path, struct audit_statistics *statistics);

/* Counts the words of a list, and writes a file for audit_statistics_read(). */
int audit_statistics_train(const char *wordlist, const struct audit_encoding *encoding,
                           const char *path);

#endif
