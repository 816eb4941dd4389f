/* The few lines that say what Lull did for a job. */
#ifndef LULL_CMD_RUN_SUMMARY_H
#define LULL_CMD_RUN_SUMMARY_H

#include "cmd/run/whole.h"

#include <stdio.h>

/* Returns false, having printed nothing, if no process of the job made a hooked call. */
bool ll_summary_print(FILE *out, const struct ll_whole_job *whole, int64_t wall);

#endif
