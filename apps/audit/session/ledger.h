/* The latest progress of every worker in every process, and what it adds up to. */
#ifndef AUDIT_SESSION_LEDGER_H
#define AUDIT_SESSION_LEDGER_H

#include "session/standing.h"

struct audit_member {
    struct audit_progress *workers; /* NULL until it is first heard from */
    size_t worker_count;
    int64_t heard_ns;
    bool is_lost;
};

struct audit_ledger {
    struct audit_standing start;
    struct audit_member *members;
    size_t member_count;
};

int audit_ledger_init(struct audit_ledger *ledger, const struct audit_standing *start,
                      size_t members);
void audit_ledger_free(struct audit_ledger *ledger);

/* Also says what is new in it: a worker's start, or its trouble. */
int audit_ledger_note(struct audit_ledger *ledger, size_t member, size_t worker,
                      size_t worker_count, const struct audit_progress *progress);

size_t audit_ledger_count(const struct audit_ledger *ledger, enum audit_worker_state state);

/* Whether all its workers have ended, or it is lost. */
bool audit_member_has_ended(const struct audit_member *member);

/* Whether a worker failed or a process was lost, so that the others should stop. */
bool audit_ledger_is_broken(const struct audit_ledger *ledger);

/* Fills in the mark, what is done, the rates, and whether all workers got to the end. */
void audit_ledger_sum(const struct audit_ledger *ledger, double size,
                      struct audit_standing *standing);

json_t *audit_ledger_to_json(const struct audit_ledger *ledger);

#endif
