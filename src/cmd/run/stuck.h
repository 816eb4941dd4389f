/* The summary's lines on where a job was stuck when it was killed. */
#ifndef LULL_CMD_RUN_STUCK_H
#define LULL_CMD_RUN_STUCK_H

#include "engine/job/job.h"

#include <stdio.h>

/* Prints nothing for a job that ended in good order. */
void ll_stuck_print(FILE *out, const struct ll_job_handle *handle);

#endif
