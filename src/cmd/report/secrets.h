/* Which of a process's facts a report shows. Reports get passed around, and a command's arguments
 * and its variables may hold passwords. */
#ifndef LULL_CMD_REPORT_SECRETS_H
#define LULL_CMD_REPORT_SECRETS_H

#include "cmd/report/run_data.h"

/* The value of the fact `name` as far as `run` may show it: the command without its arguments, and
 * a placeholder for a variable that is not known to be harmless. */
const char *ll_fact_shown(const struct ll_run_data *run, const struct ll_process_data *process,
                          const char *name, const char *value);

static inline const char *ll_command_shown(const struct ll_run_data *run,
                                           const struct ll_process_data *process)
{
    return ll_fact_shown(run, process, "command", ll_fact(process, "command"));
}

#endif
