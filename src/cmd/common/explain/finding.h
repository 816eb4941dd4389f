/* What `lull top`, a report or a summary points out. */
#ifndef LULL_CMD_COMMON_EXPLAIN_FINDING_H
#define LULL_CMD_COMMON_EXPLAIN_FINDING_H

#include "cmd/common/explain/ranks.h"

struct ll_run_finding {
    const char *id;
    char message[1024];
    const char *advice;
    int launch;     /* 0 if it is about no launch in particular */
    ll_ranks ranks; /* that it names; the first is its `rank` */
};
typedef LL_LIST(struct ll_run_finding) ll_run_findings;

/* The result lasts until the next is added. */
struct ll_run_finding *ll_finding_add(ll_run_findings *findings, const char *id, const char *advice,
                                      const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Adds to its message, and gives a sentence that begins there a capital. */
void ll_finding_say(struct ll_run_finding *finding, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

json_t *ll_findings_json(const ll_run_findings *findings);
void ll_findings_free(ll_run_findings *findings);

#endif
