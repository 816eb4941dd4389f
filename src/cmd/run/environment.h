/* The variables that put a command, and everything that it starts, under Lull. */
#ifndef LULL_CMD_RUN_ENVIRONMENT_H
#define LULL_CMD_RUN_ENVIRONMENT_H

#include "engine/config.h"
#include "engine/job/job.h"

/* Sets them in this process, for its children to inherit. `job` may be NULL.
 * Returns 0 or a negative errno. */
int ll_environment_prepare(const struct ll_config *config, const struct ll_job_handle *job);

#endif
