/* A thread that claims candidates and tries them on every salt. */
#ifndef AUDIT_ENGINE_WORKER_H
#define AUDIT_ENGINE_WORKER_H

#include "engine/goal.h"
#include "engine/news.h"
#include "engine/shelf.h"

/* What all workers of a process share. */
struct audit_job {
    const struct audit_table *table;
    const struct audit_codec *codec;
    struct audit_goal *goal;
    struct audit_team *team;
    struct audit_sizes fixed;
    struct audit_mark start;
    int64_t epoch_ns; /* times in a worker's progress count from this */
    atomic_bool *stop;
};

struct audit_worker {
    const struct audit_job *job;
    struct audit_shelf *shelf;
    size_t index, peers; /* `peers` are those in all processes, itself included, at a guess */
    struct audit_progress progress;
    /* A hit is told before any progress that is past it. */
    void (*tell_hit)(void *listener, const struct audit_hit *hit);
    void (*tell_progress)(void *listener, size_t index, const struct audit_progress *progress);
    void *listener;
};

/* Runs to a final state. `progress.device` says where. */
void audit_worker_run(struct audit_worker *worker);

#endif
