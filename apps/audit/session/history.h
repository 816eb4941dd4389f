/* What has been searched, for the report: a line of JSON for each run, beside the pot file. */
#ifndef AUDIT_SESSION_HISTORY_H
#define AUDIT_SESSION_HISTORY_H

#include "candidates/space.h"
#include "hashes/table.h"
#include "session/standing.h"

struct audit_files {
    const char **paths;
    size_t count;
};

/* How a run's search of one format ended. */
struct audit_outcome {
    const struct audit_table *table;
    struct audit_standing standing;
    const bool *is_known, *is_left_out; /* by hash and by salt; NULL if it never began */
    const char *problem;                /* why it could not test some or all; may be NULL */
};

int audit_history_add(const char *pot, const struct audit_files *files,
                      const struct audit_plan *plan, const struct audit_outcome *outcome);

/* Gives an array of a format's records: each search once, and as far as it ever got. A record has
 * its `search`, as the report shows it; the checksum of its `hashes`; `shares_a_file`; and, unless
 * it is of version 1, the name of the set that it `tried`. */
int audit_history_find(const char *pot, const struct audit_files *files,
                       const struct audit_format *format, json_t **records);

#endif
