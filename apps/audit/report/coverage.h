/* Which of the searches on record have tried each hash of a table that is not yet found. */
#ifndef AUDIT_REPORT_COVERAGE_H
#define AUDIT_REPORT_COVERAGE_H

#include "report/passwords.h"
#include "session/history.h"

/* Hashes that the same searches have tried are a group: those of its parent, and one more. */
struct audit_group {
    uint32_t parent, child;
    size_t search;     /* its place among the report's */
    bool has_complete; /* one of them ran to its end */
};

struct audit_coverage {
    uint32_t *group_of; /* by hash; group 0 has had no search */
    struct audit_group *groups;
    size_t group_count, group_capacity;
    json_t *reason; /* why group 0 has had none */
};

/* Appends the searches of these hashes or these files. Free the coverage even after a failure. */
int audit_coverage_find(struct audit_coverage *coverage, const struct audit_passwords *passwords,
                        const struct audit_files *files, const char *pot, json_t *searches);
void audit_coverage_free(struct audit_coverage *coverage);

/* An array of the places of a group's searches. */
json_t *audit_group_searches(const struct audit_coverage *coverage, uint32_t group);

#endif
