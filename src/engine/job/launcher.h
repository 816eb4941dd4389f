/* What an MPI launcher tells the processes that it starts. */
#ifndef LULL_ENGINE_JOB_LAUNCHER_H
#define LULL_ENGINE_JOB_LAUNCHER_H

#include <stdbool.h>
#include <stdint.h>

/* Equal for the ranks of one launch on one host; 0 outside a launcher. */
uint64_t ll_launcher_key(void);

/* Equal for the ranks of one launch on every host; 0 if no launcher says. `lull run` passes its own
 * down in this variable. */
#define LL_LAUNCH_VARIABLE "LULL_LAUNCH"
uint64_t ll_launch_id(void);

/* Whether the launcher says that it has started processes on other hosts too. */
bool ll_launch_spans_hosts(void);

/* The batch scheduler's name for the job, or "". */
const char *ll_scheduler_job(void);

/* This process's place among the ranks on this host, and their number; -1 if no launcher says. */
int ll_local_rank(void);
int ll_local_ranks(void);

#endif
