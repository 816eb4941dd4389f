/* How long the idle threads of a pool spin before they sleep: pure functions of time.
 *
 * The pool's runtime does the spinning, and wakes its own sleepers, so a sleep costs a wake-up and
 * no more. The evidence is the gaps between the program's calls to the pool, which no wait can
 * outlast, and the time that its threads stood in line for a core. */
#ifndef LULL_ENGINE_POLICY_POOL_H
#define LULL_ENGINE_POLICY_POOL_H

#include "engine/policy/policy.h"

/* Gaps are counted in bins of half an octave. The last has no upper edge. */
enum { LL_POOL_BINS = 24 };
int ll_pool_bin(int64_t gap);

/* Reading the clock would slow calls that come every microsecond. After `calls` calls that took
 * `span` in all, returns how many to time as one. */
int ll_pool_stride(int calls, int64_t span);

/* What the kernel has counted for a thread. */
struct ll_thread_times {
    int64_t ran, queued, slices;
};

/* What has happened since the last look. */
struct ll_pool_evidence {
    int64_t count[LL_POOL_BINS], time[LL_POOL_BINS]; /* of the gaps */
    int64_t meetings;                                /* calls that would have to wake sleepers */
    int64_t ran;                                     /* this process's CPU time */
    bool stopped;                                    /* the quota has stopped its cgroup */

    /* Since the threads were last read, if they have been now. */
    int64_t cost;   /* of reading them; 0 if they were not */
    int64_t wanted; /* the longest that one thread ran or stood in line */
    int64_t queued; /* the time that all stood behind other threads */

    int threads; /* the pool's, with the one that gives it work */
    int rivals;  /* other ranks, and the threads of other pools that are in use */
    int cores;
    bool yields;  /* its threads offer their cores as they spin */
    double quota; /* in cores; 0 for none */
};

/* Adds one thread's times to `wanted` and `queued`. */
void ll_pool_add_thread(struct ll_pool_evidence *evidence, struct ll_thread_times before,
                        struct ll_thread_times now);

/* Starts as zeros. */
struct ll_pool_policy {
    double count[LL_POOL_BINS], time[LL_POOL_BINS]; /* older gaps weigh less */
    double queued;                                  /* and so does older time in line */
    int64_t looked_at, next_reading;
    int64_t meetings, ran;    /* since the threads were last read */
    bool in_line;             /* by that reading */
    bool suspected;           /* so that the next reading of the threads decides */
    bool crowded;             /* so much that it is faster to sleep */
    int64_t changed_at;       /* to or from that */
    int64_t in_line_at, hold; /* when threads last stood in line, and how long that is believed */
    int64_t traces;           /* readings that showed a little queuing while it slept */
    int64_t throttled_until;
};

struct ll_pool_pace {
    int64_t spin;
    bool short_of_cores; /* so that fewer threads would be faster */
    int64_t next_look;
};

/* False if the settings leave every pool as it is. */
bool ll_pool_may_pace(const struct ll_rules *rules);

/* `stock` is how long the runtime spins by itself, and no spin is longer. */
struct ll_pool_pace ll_pool_decide(struct ll_pool_policy *policy, const struct ll_rules *rules,
                                   const struct ll_pool_evidence *evidence, int64_t stock,
                                   int64_t now);

/* Whether the next evidence is to include the threads' times, which are dear to read. The process
 * has been taken off a core so often since the last look. */
bool ll_pool_wants_times(const struct ll_pool_policy *policy, int64_t preemptions, int64_t now);

/* A pool needs its cores for this long after it last had work. */
#define LL_POOL_IN_USE (100 * LL_MS)

#endif
