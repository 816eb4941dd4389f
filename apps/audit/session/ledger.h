/* The latest progress of every worker in every process, and what it adds up to. */
#ifndef AUDIT_SESSION_LEDGER_H
#define AUDIT_SESSION_LEDGER_H

#include "engine/worker.h"
#include "session/standing.h"

struct audit_member {
    struct audit_progress
        *workers; /* NULL until it is first heard from; so far, each has no device */
    size_t worker_count;
    int64_t heard_ns;
    bool is_lost;
};

struct audit_ledger {
    struct audit_member *members;
    size_t member_count;
};

int audit_ledger_init(struct audit_ledger *ledger, size_t members);
void audit_ledger_free(struct audit_ledger *ledger);

/* Also says what is new in it: a worker's start, or its trouble. */
int audit_ledger_note(struct audit_ledger *ledger, size_t member, size_t worker,
                      size_t worker_count, const struct audit_progress *progress);

enum { AUDIT_ANY_JOB = AUDIT_FORMAT_COUNT };

size_t audit_ledger_count(const struct audit_ledger *ledger, uint32_t job,
                          enum audit_worker_state state);

/* What the first of the job's workers to have trouble said; NULL if none had any. */
const char *audit_ledger_problem(const struct audit_ledger *ledger, uint32_t job);

/* Whether none of the job's workers is still at work, as far as they have been heard from. */
bool audit_ledger_has_ended(const struct audit_ledger *ledger, uint32_t job);

/* Whether all its workers have ended, or it is lost. */
bool audit_member_has_ended(const struct audit_member *member);

bool audit_ledger_has_lost_member(const struct audit_ledger *ledger);

/* Whether a worker failed or a process was lost. */
bool audit_ledger_is_broken(const struct audit_ledger *ledger);

/* Fills in the mark, what is done, the rates, and whether all workers got to the end. */
void audit_ledger_sum(const struct audit_ledger *ledger, const struct audit_job *job, double size,
                      struct audit_standing *standing);

json_t *audit_ledger_to_json(const struct audit_ledger *ledger, const struct audit_job *jobs);

#endif
