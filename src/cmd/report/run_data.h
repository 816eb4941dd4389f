/* A recorded run, read from its folder of profiles. Timelines stay on disk. */
#ifndef LULL_CMD_REPORT_RUN_DATA_H
#define LULL_CMD_REPORT_RUN_DATA_H

#include "cmd/common/list.h"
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

struct ll_process_data {
    char *path;
    struct profile_header header;
    LL_LIST(struct ll_fact) facts;
    LL_LIST(struct ll_thread_data) threads;
    LL_LIST(struct profile_peer) peers; /* one for each rank, in order */
    ll_calls calls, kernels, regions;   /* of all threads, longest total first */
    int64_t in_calls, waiting;          /* `waiting` is in blocking calls and polls */
    int64_t migrations, runnable, events;
};

struct ll_run_data {
    const char *folder;
    LL_LIST(struct ll_process_data) processes; /* by rank */
    ll_calls calls, kernels, regions;          /* of all processes, longest total first */
    int64_t start_realtime, wall;              /* from the first start to the last end */
    int64_t process_time, waiting, events;     /* sums */
    int partial;                               /* processes that did not reach exit() */
    bool shows_arguments;                      /* set by the caller: see secrets.h */
};

/* Returns 0, or a negative errno with a message that names the file at fault. Each call's `total`
 * is scaled up from its sample to its count. */
int ll_run_read(struct ll_run_data *run, const char *folder);
void ll_run_free(struct ll_run_data *run);

/* "" if there is none. */
const char *ll_fact(const struct ll_process_data *process, const char *name);

/* "rank 3" or "process 4242". */
struct ll_process_label {
    char text[32];
};
struct ll_process_label ll_process_label(const struct ll_process_data *process);

/* One event, with its start counted from the run's. */
typedef void (*ll_event_fn)(void *context, int thread, const struct profile_call *call,
                            const struct profile_event *event);
int ll_process_events(const struct ll_run_data *run, const struct ll_process_data *process,
                      ll_event_fn visit, void *context);

#endif
