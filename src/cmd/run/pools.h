/* The summary's lines about thread pools. */
#ifndef LULL_CMD_RUN_POOLS_H
#define LULL_CMD_RUN_POOLS_H

#include "cmd/run/whole.h"

#include <stdio.h>

/* Returns whether the job had any. */
bool ll_summary_print_pools(FILE *out, const struct ll_whole_job *whole);

#endif
