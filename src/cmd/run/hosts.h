/* One summary for a job on several hosts, through a folder that they share. */
#ifndef LULL_CMD_RUN_HOSTS_H
#define LULL_CMD_RUN_HOSTS_H

#include "cmd/run/whole.h"

/* Before the command starts: makes the launch's own folder in `shared`, and says there that this
 * host is running. Without that folder, each host's summary stands alone. */
void ll_hosts_enter(struct ll_job *job, const char *shared);

/* After the command has ended: fills in `whole`. Returns false if another host will print the
 * summary. */
bool ll_hosts_leave(const struct ll_job *job, bool failed, struct ll_whole_job *whole);

#endif
