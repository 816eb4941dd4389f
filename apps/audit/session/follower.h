/* A process that searches for the leader, and writes nothing itself. */
#ifndef AUDIT_SESSION_FOLLOWER_H
#define AUDIT_SESSION_FOLLOWER_H

#include "engine/crew.h"
#include "session/jobs.h"

/* Returns when the leader has been told of every worker's end. */
int audit_follow(struct audit_jobs *jobs, struct audit_crew *crew);

#endif
