/* The process that leads a search: it alone writes the pot file, the session and the status. */
#ifndef AUDIT_SESSION_LEADER_H
#define AUDIT_SESSION_LEADER_H

#include "engine/crew.h"
#include "session/jobs.h"
#include "session/ledger.h"
#include "session/results.h"
#include "session/session.h"

struct audit_leader {
    struct audit_jobs *jobs;
    struct audit_results *results; /* by job */
    struct audit_session *session; /* its standings are kept up to date */
    int64_t max_run_ns;            /* from the jobs' epoch; 0: no limit */
    int64_t status_every_ns;       /* 0: only on a terminal, in place */
    struct audit_ledger ledger;
    bool is_out_of_time;
};

/* Returns when all workers have ended and the session is saved. A worker's failure is in the
 * ledger, not in the result. */
int audit_lead(struct audit_leader *leader, struct audit_crew *crew);

#endif
