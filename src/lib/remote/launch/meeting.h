/* How ranks find each other before any transport is up: through their launcher, or the caller. */
#ifndef LULL_LIB_REMOTE_LAUNCH_MEETING_H
#define LULL_LIB_REMOTE_LAUNCH_MEETING_H

#include <lull/remote.h>
#include <stdbool.h>

enum { LL_MOST_RANKS = 65536, LL_MOST_GATHERED = 256 };

enum ll_launcher { LL_NO_LAUNCHER, LL_LAUNCHER_PMI, LL_LAUNCHER_PMIX };

struct ll_meeting {
    int rank, ranks;
    bool one_host; /* all ranks share a kernel, a network, and their views of processes */
    lull_gather_fn gather;
    void *context;
};

/* MPICH's mpiexec speaks PMI; Open MPI's, and oshrun, speak PMIx. */
enum ll_launcher ll_launcher_kind(void);

/* All ranks call these together. Opening fails if their options differ. */
int ll_meeting_open(struct ll_meeting *meeting, const struct lull_remote_options *options);

/* Allocates *all for every rank's `bytes`, which are at most LL_MOST_GATHERED. */
int ll_meeting_gather(const struct ll_meeting *meeting, const void *mine, size_t bytes, void *all);

/* Returns the first failure on any rank, with its message, so that all give up together. */
int ll_meeting_agree(const struct ll_meeting *meeting, int status);

/* Fill in the rank, the ranks and the gather. */
int ll_pmi_join(struct ll_meeting *meeting);
int ll_pmix_join(struct ll_meeting *meeting);

#endif
