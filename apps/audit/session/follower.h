/* A process that searches for the leader, and writes nothing itself. */
#ifndef AUDIT_SESSION_FOLLOWER_H
#define AUDIT_SESSION_FOLLOWER_H

#include "engine/crew.h"

/* Returns when the leader has been told of every worker's end. */
int audit_follow(const struct audit_job *job, struct audit_crew *crew);

#endif
