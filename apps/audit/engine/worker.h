/* A thread that claims candidates and tries them on every salt. */
#ifndef AUDIT_ENGINE_WORKER_H
#define AUDIT_ENGINE_WORKER_H

#include "engine/runner.h"
#include "engine/shelf.h"
#include "engine/turns.h"
#include "hashes/goal.h"
#include "team/news.h"

/* The search of one format, as all its workers in a process share it. */
struct audit_job {
    uint32_t index; /* among the jobs of the search */
    const struct audit_table *table;
    const struct audit_codec *codec;
    struct audit_space *space;
    struct audit_goal *goal;
    struct audit_team *team;
    struct audit_sizes fixed;
    struct audit_mark start;
    int64_t epoch_ns; /* times in a worker's progress count from this */
    atomic_bool *stop;
    bool is_idle;     /* it had nothing left to do at the start, and gets no workers */
    bool shares_pipe; /* its words may come only once another job has taken them */
};

struct audit_worker {
    const struct audit_job *job;
    struct audit_shelf *shelf;
    struct audit_turns *turns;
    size_t index; /* among the job's workers in this process */
    size_t peers; /* the job's in all processes, itself included, at a guess */
    struct audit_progress progress;
    /* A hit is told before any progress that is past it. */
    void (*tell_hit)(void *listener, const struct audit_hit *hit);
    void (*tell_progress)(void *listener, const struct audit_worker *worker);
    void *listener;
};

/* Runs to a final state. `progress.device` says where. */
void audit_worker_run(struct audit_worker *worker);

#endif
