/* The jobs of a search: one for each format that has hashes, each with its own candidates. */
#ifndef AUDIT_SESSION_JOBS_H
#define AUDIT_SESSION_JOBS_H

#include "engine/worker.h"
#include "hashes/load.h"
#include "text/tee.h"

/* Start with zeros. */
struct audit_jobs {
    uint32_t count;
    struct audit_job all[AUDIT_FORMAT_COUNT];
    struct audit_goal *goals[AUDIT_FORMAT_COUNT];
    atomic_bool stops[AUDIT_FORMAT_COUNT];
    struct audit_plan plans[AUDIT_FORMAT_COUNT];
    struct audit_codec codecs[AUDIT_FORMAT_COUNT];
    struct audit_tee *tee; /* if they share a pipe of words; its readers are as in audit_formats */

    /* Formats that cannot take the candidates, while others can. */
    size_t refusal_count;
    struct audit_refusal {
        const struct audit_table *table;
        char cause[320];
    } refusals[AUDIT_FORMAT_COUNT];
};

struct audit_jobs_setup {
    const struct audit_hashes *hashes;
    const struct audit_plan *plan;
    const char *encoding, *target_encoding;
    struct audit_job common; /* with the team, the fixed sizes and the epoch */
};

/* The format of the first hash comes first. Close the jobs even after a failure. */
int audit_jobs_open(struct audit_jobs *jobs, const struct audit_jobs_setup *setup);
void audit_jobs_close(struct audit_jobs *jobs);

/* For a forked child, which must not share its parent's open word list. */
int audit_jobs_reopen(struct audit_jobs *jobs);

/* All ranks call this together, and get the leader's starts. Fails where their jobs differ. */
int audit_jobs_agree(struct audit_jobs *jobs);

/* Once a job has no worker left, lets the others read on without it. */
void audit_jobs_retire(struct audit_jobs *jobs, uint32_t job);

#endif
