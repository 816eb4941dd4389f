/* Resting while a device works off a full launch queue. Pure functions of time, like the policy.
 *
 * Each launch then waits for one kernel only, though about a thousand are queued. A rest that spans
 * many kernels frees the core, and costs nothing if the thread catches up before the device runs
 * dry. That it has to wait again is the proof. */
#ifndef LULL_WAIT_BACKLOG_H
#define LULL_WAIT_BACKLOG_H

#include "wait/policy.h"

enum { LL_BACKLOG_KERNELS = 64 };

/* One for each thread; starts as zeros. */
struct ll_backlog {
    int64_t launches; /* since the last one that waited; the caller counts each kernel */
    int64_t depth;    /* the most that the queue has been seen to take */
    int64_t full_at, pace; /* the device's mean time for a kernel */
    int64_t trust;           /* grows with the time spent on a full queue; a needless rest costs */
    int64_t rested, penalty; /* the latest rest until it is proved, and what it would cost */
    int futile;              /* rests in a row that made no room */
    bool proved;
    uint16_t waited_for[LL_BACKLOG_KERNELS];
};

/* Whether a launch that waits now is most likely behind a full queue. */
bool ll_backlog_is_deep(const struct ll_backlog *backlog);

/* After a launch of `kernel` that had to wait. Returns the rest that would be safe, or 0. */
int64_t ll_backlog_full(struct ll_backlog *backlog, uint64_t kernel, int64_t waited, int64_t now);

/* How much of that rest the settings allow, which the caller must then take. */
int64_t ll_backlog_take_rest(struct ll_backlog *backlog, const struct ll_rules *rules,
                             int64_t safe);

/* After any other wait for the device. */
static inline void ll_backlog_waited(struct ll_backlog *backlog, int64_t waited)
{
    if (waited >= backlog->rested)
        backlog->rested = 0;
}

#endif
