/* How evenly a launch's ranks shared its work, by the POP metrics. */
#ifndef LULL_CMD_REPORT_BALANCE_H
#define LULL_CMD_REPORT_BALANCE_H

#include "cmd/report/run_data.h"

/* Fills in the launch's times, and each process's `useful`. */
void ll_balance_measure(struct ll_launch *launch);

/* These need a launch whose `runtime` is not 0. */
static inline double ll_load_balance(const struct ll_launch *launch)
{
    return launch->most_useful ? (double)launch->mean_useful / (double)launch->most_useful : 1;
}

static inline double ll_communication_efficiency(const struct ll_launch *launch)
{
    return (double)launch->most_useful / (double)launch->runtime;
}

/* The time that perfect balance would save, if communication took as long as it did. */
static inline int64_t ll_balance_gain(const struct ll_launch *launch)
{
    return launch->most_useful - launch->mean_useful;
}

#endif
