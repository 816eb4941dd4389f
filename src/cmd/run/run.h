/* Running a command under Lull. */
#ifndef LULL_CMD_RUN_RUN_H
#define LULL_CMD_RUN_RUN_H

#include "engine/config.h"

/* Runs `command`, prints the job's summary if this is its last supervisor, and ends as the command
 * did. Returns, with a negative errno, only if the command could not be started. */
int ll_run(const struct ll_config *config, char *const command[]);

#endif
