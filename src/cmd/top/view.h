/* The running processes that `lull top` shows, at one moment. */
#ifndef LULL_CMD_TOP_VIEW_H
#define LULL_CMD_TOP_VIEW_H

#include "cmd/common/control.h"
#include "cmd/common/explain/hangs.h"

/* What the user asked to see; all zeros for all of their jobs on this host. */
struct top_subject {
    struct ll_target target; /* its `job` is NULL unless a process of a job was named */
    int ancestor;            /* a process outside any job, such as a launcher of `lull run`s */
    const char *folder;      /* of a job that is being recorded */
};

struct top_process {
    struct ll_actor actor; /* first, so that an actor leads to its process */
    char name[32];
    int64_t cpu, age;
    double cpu_share; /* since the view before, or else since its start; negative if unknown */
    bool is_shown;    /* the others are there for the findings */
};

struct top_view {
    LL_LIST(struct top_process) processes;
    ll_actors actors; /* the same, by launch and rank */
    int launches, hosts;
    bool is_of_folder;
    ll_run_findings findings;
};

/* `before` may be NULL. */
struct top_view top_look(const struct top_subject *subject, const struct top_view *before);
void top_view_free(struct top_view *view);

/* Adds the subject's processes, ended ones too. */
void top_gather(struct top_view *view, const struct top_subject *subject);

/* "working", "waiting", "polling", "stopped", "finished" or "ended". */
const char *top_state(const struct ll_actor *actor);

static inline const struct top_process *top_process_of(const struct ll_actor *actor)
{
    return (const struct top_process *)actor;
}

#endif
