/* A recorded run, read from its folder of profiles. Timelines stay on disk. */
#ifndef LULL_CMD_REPORT_RUN_DATA_H
#define LULL_CMD_REPORT_RUN_DATA_H

#include "cmd/common/explain/actor.h"
#include "cmd/common/explain/finding.h"
#include "cmd/common/pools.h"
#include "engine/profile_format.h"

#include <stdbool.h>

typedef LL_LIST(struct profile_call) ll_calls;

/* Kernels and regions are kept among the calls, but overlap them in time. */
static inline bool ll_is_call(const struct profile_call *entry)
{
    return entry->class != PROFILE_KERNEL && entry->class != PROFILE_REGION;
}

struct ll_thread_data {
    int id;
    int64_t migrations, runnable;
    ll_calls calls;
};

struct ll_fact {
    char *name, *value;
};

struct ll_site_time {
    const struct ll_source *source;
    uint32_t number;
    int64_t count, total;
};

/* One thread's moments, on the wall clock. */
struct ll_track {
    int shift;
    size_t count;
    struct profile_moment *moments;
};

struct ll_awaited {
    int rank;
    int64_t time;
};
enum { LL_MOST_AWAITED = 16 };

struct ll_process_data {
    struct ll_actor actor; /* first, so that an actor leads to its process */
    char *path;
    struct profile_header header;
    LL_LIST(struct ll_fact) facts;
    LL_LIST(struct ll_thread_data) threads;
    LL_LIST(struct profile_peer) peers; /* one for each rank, in order */
    ll_calls calls, kernels, regions;   /* of all threads, longest total first */
    int64_t in_calls, waiting;          /* `waiting` is in blocking calls and polls */
    int64_t migrations, runnable, events;
    LL_LIST(struct ll_site_time) sites;
    LL_LIST(struct ll_track) tracks;
    LL_LIST(struct ll_awaited) awaited; /* the ranks that were late for it, the most so first */
    int64_t caused;                     /* the other ranks' waiting that has its root here */
    int64_t useful;                     /* see balance.c */
};

/* One call on one line, in one launch. */
struct ll_site {
    const struct ll_source *source;
    int launch;
    int64_t count, total;
    int late_rank;           /* the root of its waits; -1 if no one rank is */
    int64_t late, next_late; /* the parts of `total` that are that rank's, and the next one's */
    bool is_indirect;        /* much of `late` came through other ranks' waits */
};

/* Ranks that were started together. */
struct ll_launch {
    int number;
    struct ll_process_data *processes;
    int count;
    int64_t runtime; /* 0 if their profiles do not say */
    int64_t mean_useful, most_useful;
    int busiest;
};

struct ll_run_data {
    const char *folder;
    LL_LIST(struct ll_process_data) processes; /* by launch and rank */
    ll_calls calls, kernels, regions;          /* of all processes, longest total first */
    int64_t start_realtime, wall;              /* from the first start to the last end */
    int64_t process_time, waiting, events;     /* sums */
    int partial;                               /* processes that did not reach exit() */
    LL_LIST(struct ll_site) sites;             /* longest total first */
    LL_LIST(struct ll_launch) launches;
    ll_pools pools;
    ll_run_findings hangs; /* from the waits that were in progress */
    bool shows_arguments;  /* set by the caller: see secrets.h */
};

/* Returns 0, or a negative errno with a message that names the file at fault. Each call's `total`
 * is scaled up from its sample to its count. */
int ll_run_read(struct ll_run_data *run, const char *folder);
void ll_run_free(struct ll_run_data *run);

/* "" if there is none. */
const char *ll_fact(const struct ll_process_data *process, const char *name);

static inline struct ll_actor_label ll_process_label(const struct ll_run_data *run,
                                                     const struct ll_process_data *process)
{
    return ll_actor_label(&process->actor, (int)run->launches.count);
}

/* As a percentage. Threads, nested regions and sampling can each make a part exceed its whole. */
static inline double ll_percent(int64_t part, int64_t whole)
{
    return whole <= 0 ? 0 : part >= whole ? 100 : 100 * (double)part / (double)whole;
}

/* One event, with its start counted from the run's. */
typedef void (*ll_event_fn)(void *context, int thread, const struct profile_call *call,
                            const struct profile_event *event);
int ll_process_events(const struct ll_run_data *run, const struct ll_process_data *process,
                      ll_event_fn visit, void *context);

#endif
