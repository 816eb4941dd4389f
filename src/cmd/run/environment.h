/* The variables that put a command, and everything that it starts, under Lull. */
#ifndef LULL_CMD_RUN_ENVIRONMENT_H
#define LULL_CMD_RUN_ENVIRONMENT_H

#include "engine/settings.h"

/* Sets them in this process, for its children to inherit. `job_address` may be NULL.
 * Returns 0 or a negative errno. */
int ll_environment_prepare(const struct ll_settings *settings, const char *job_address);

#endif
