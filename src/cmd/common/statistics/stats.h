/* Summaries of repeated measurements. */
#ifndef LULL_CMD_COMMON_STATISTICS_STATS_H
#define LULL_CMD_COMMON_STATISTICS_STATS_H

#include <stddef.h>

/* Sorts `values` in place. `count` must not be 0. */
double ll_median(double *values, size_t count);

#endif
