/* What a run's profiles mean, and what changed between two runs. Pure functions of the data. */
#ifndef LULL_CMD_REPORT_FINDINGS_H
#define LULL_CMD_REPORT_FINDINGS_H

#include "cmd/report/run_data.h"

/* A hang comes first, then causes outside the program, then who waited and why, then gaps in the
 * record. Free them with ll_findings_free(). */
ll_run_findings ll_run_find(const struct ll_run_data *run);

/* The part on who waited and why. */
void ll_find_waiting(ll_run_findings *findings, const struct ll_run_data *run);

struct ll_change {
    const char *name;
    int64_t before, after, count_before, count_after; /* times are means for a process */
};
typedef LL_LIST(struct ll_change) ll_changes;

/* Every call and kernel, and the time outside calls; the largest increase first. Free `items`. */
ll_changes ll_find_changes(const struct ll_run_data *before, const struct ll_run_data *after);

#endif
