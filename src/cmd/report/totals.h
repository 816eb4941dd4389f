/* Adding a run's threads up into processes, and those into the whole. */
#ifndef LULL_CMD_REPORT_TOTALS_H
#define LULL_CMD_REPORT_TOTALS_H

#include "base/clock.h"
#include "cmd/report/run_data.h"

/* Stops at LL_FOREVER, so that no file can make a sum overflow. */
static inline void ll_add_up(int64_t *sum, int64_t value)
{
    *sum = ll_min(*sum + value, LL_FOREVER);
}

void ll_run_total(struct ll_run_data *run);

#endif
