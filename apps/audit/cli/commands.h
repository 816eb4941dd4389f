/* What lull-audit can be asked to do. Each returns an exit status, or a negative errno with a
 * message: -EINVAL for bad usage. */
#ifndef AUDIT_CLI_COMMANDS_H
#define AUDIT_CLI_COMMANDS_H

#include "cli/options.h"

enum { AUDIT_EXIT_ERROR = 1, AUDIT_EXIT_USAGE = 2, AUDIT_EXIT_STOPPED = 3 };

typedef int audit_command(const struct audit_options *options);
audit_command audit_command_show, audit_command_report, audit_command_status, audit_command_stdout,
    audit_command_test, audit_command_list, audit_command_train;

/* `restored` is NULL for a new search. `epoch_ns` is when the program started. */
int audit_command_search(const struct audit_options *options, const struct audit_session *restored,
                         int64_t epoch_ns);

static inline bool audit_has_mode(const struct audit_plan *plan)
{
    return plan->mask || plan->wordlist || plan->incremental;
}

#endif
