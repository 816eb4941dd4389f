/* Takes each hit to the pot file and the screen, once. */
#ifndef AUDIT_SESSION_RESULTS_H
#define AUDIT_SESSION_RESULTS_H

#include "engine/worker.h"
#include "hashes/pot.h"

struct audit_results {
    const struct audit_job *job;
    struct audit_pot pot;
    uint32_t found, left;
    bool *is_known;    /* by hash: whether the pot file has it */
    bool *is_left_out; /* by salt */
    uint32_t *owners;  /* by hash: twice its first account, plus the part; NULL if not printing */
};

/* Drops from the goal what the pot file has. Close the results even after a failure. */
int audit_results_open(struct audit_results *results, const struct audit_job *job, const char *pot,
                       bool prints);
void audit_results_close(struct audit_results *results);

int audit_results_add(struct audit_results *results, const struct audit_hit *hit);

/* Drops what other runs have found meanwhile. */
int audit_results_follow(struct audit_results *results);

#endif
