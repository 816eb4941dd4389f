/* What an MPI launcher tells the processes that it starts. */
#ifndef LULL_ENGINE_JOB_LAUNCHER_H
#define LULL_ENGINE_JOB_LAUNCHER_H

#include <stdint.h>

/* Equal for the ranks of one launch on one host; 0 outside a launcher. */
uint64_t ll_launcher_key(void);

/* This process's place among the ranks on this host, and their number; -1 if no launcher says. */
int ll_local_rank(void);
int ll_local_ranks(void);

#endif
