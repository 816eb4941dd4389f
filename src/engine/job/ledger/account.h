/* When a job's counters are saved, and by whom: into the ledger, and as this host's part.
 *
 * There may be no `lull run`, and a job that reaches its time limit is killed without warning. So
 * whichever process is waiting saves them now and then, and the last to leave does so once more. */
#ifndef LULL_ENGINE_JOB_LEDGER_ACCOUNT_H
#define LULL_ENGINE_JOB_LEDGER_ACCOUNT_H

#include "engine/config.h"
#include "engine/job/job.h"

/* Makes a user's own ledger if it is missing. A site's is left to its administrator: made by the
 * first job, it would shut out all other users. */
void ll_account_make_folder(const struct ll_config *config);

/* Says where to save. Each text may be NULL, and the first that the job is given stays. `command`
 * names the job if none of its processes calls a runtime. */
void ll_account_open(struct ll_job *job, const char *ledger, const char *hosts_folder,
                     const char *command);

/* For this process, once it has its settings. `fresh` says that its entry was another's, or none's.
 */
void ll_account_join(struct ll_job *job, struct ll_process *process, bool fresh);

/* For a rank that has finalized, and may end without exit's handlers. */
void ll_account_finalize(struct ll_job *job, struct ll_process *process, bool is_last);
void ll_account_leave(struct ll_job *job, struct ll_process *process);

/* Saves for the last time. Returns a negative errno if the ledger could not be written. */
int ll_account_close(struct ll_job *job);

void ll_account_save_if_due(struct ll_job *job);

static inline void ll_account_tick(struct ll_job *job, int64_t now)
{
    int64_t due = job ? atomic_load_explicit(&job->account.due, memory_order_relaxed) : 0;
    if (due && now >= due)
        ll_account_save_if_due(job);
}

#endif
