/* The latest progress of every worker in every process, and what it adds up to. */
#ifndef AUDIT_SESSION_LEDGER_H
#define AUDIT_SESSION_LEDGER_H

#include "session/standing.h"

struct audit_member {
    struct audit_progress *workers; /* NULL until it is first heard from */
    size_t worker_count;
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

/* Fills in the mark, what is done, the rates, and whether all workers got to the end. */
void audit_ledger_sum(const struct audit_ledger *ledger, double size,
                      struct audit_standing *standing);

json_t *audit_ledger_to_json(const struct audit_ledger *ledger);

#endif
