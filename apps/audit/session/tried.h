/* The sets of hashes that searches tried and did not find, in the folder POT.tried. They show which
 * accounts a search covered, after the hash files have been changed, joined or split. */
#ifndef AUDIT_SESSION_TRIED_H
#define AUDIT_SESSION_TRIED_H

#include "hashes/table.h"

/* Stores the hashes that are neither known nor of a salt that was left out. Equal sets share a name
 * and a file. */
int audit_tried_write(const char *pot, const struct audit_table *table, const bool *is_known,
                      const bool *is_left_out, uint64_t *name);

/* Finds a table's hashes in such sets. */
struct audit_tried;
int audit_tried_open(const struct audit_table *table, struct audit_tried **tried);
void audit_tried_close(struct audit_tried *tried);

/* Says of each hash whether it is in the set. One that is lost or damaged has none. */
void audit_tried_read(const struct audit_tried *tried, const char *pot, uint64_t name, bool *is_in);

#endif
