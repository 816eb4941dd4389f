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

int audit_history_add(const char *pot, const struct audit_files *files,
                      const struct audit_table *table, const struct audit_plan *plan,
                      const struct audit_standing *standing);

/* Appends the searches of these hashes or these files, each once and as far as it ever got. */
int audit_history_find(const char *pot, const struct audit_files *files,
                       const struct audit_table *table, json_t *searches);

#endif
