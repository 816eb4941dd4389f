/* A run's thread pools, in its report. */
#ifndef LULL_CMD_REPORT_POOLS_H
#define LULL_CMD_REPORT_POOLS_H

#include "cmd/report/run_data.h"

void ll_find_pools(ll_run_findings *findings, const struct ll_run_data *run);
json_t *ll_json_pools(const struct ll_run_data *run);

#endif
