/* Resting while a device works off a full launch queue. Pure functions of time, like the policy.
 *
 * Each launch then waits for one kernel only, though hundreds may be queued. A rest that spans many
 * kernels frees the core, and costs nothing unless the device runs dry. How many the queue holds
 * depends on what else is in it, so that is measured: the launches that fit after a rest were all
 * in the queue before it. Probes double until they no longer make more room, and other rests span
 * half of what the last probe found. */
#ifndef LULL_ENGINE_POLICY_BACKLOG_H
#define LULL_ENGINE_POLICY_BACKLOG_H

#include "engine/policy/policy.h"

/* One for each thread; starts as zeros. */
struct ll_backlog {
    int64_t launches;  /* since the last one that waited; the caller counts each kernel */
    bool synchronised; /* since then too; the caller says so */
    int64_t full_at;
    int64_t timed;                 /* launches that `pace` rests on */
    int64_t pace;                  /* the device's mean time for a kernel */
    int64_t capacity, probed_pace; /* kernels that the queue has been seen to hold, at that pace */
    int64_t trust;                 /* grows with the time spent on a full queue */
    int64_t probe_in;              /* so much more of that time must pass before the next probe */
    int64_t rested, penalty;       /* the latest rest until it is judged, and what it would cost */
    int64_t asked;                 /* the room that it was to make, if it was a probe */
};

/* Whether a launch that waits now is most likely behind many others. */
bool ll_backlog_is_deep(const struct ll_backlog *backlog);

/* After a launch that had to wait. Returns how long the caller must now rest, or 0. */
int64_t ll_backlog_full(struct ll_backlog *backlog, const struct ll_rules *rules, int64_t waited,
                        int64_t now);

/* After any other wait for the device. A long one shows that the last rest cost nothing. */
static inline void ll_backlog_waited(struct ll_backlog *backlog, int64_t waited)
{
    if (waited >= backlog->rested)
        backlog->penalty = 0;
}

#endif
