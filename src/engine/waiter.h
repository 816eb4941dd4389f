/* The wait engine: carries out the policy's steps on the real clock, and keeps the counters.
 * The caller owns the loop, because in MPI that loop is inside the library. */
#ifndef LULL_ENGINE_WAITER_H
#define LULL_ENGINE_WAITER_H

#include "engine/job/job.h"
#include "engine/policy/backlog.h"
#include "engine/policy/policy.h"

struct ll_engine_thread;

/* Zero it, fill the first group, then call ll_waiter_pause() after each poll that finds the work
 * unfinished and ll_waiter_finish() at the end. Both keep errno. */
struct ll_waiter {
    struct ll_wait wait;
    struct ll_listener listener;
    int64_t deadline;        /* no sleep goes past it; 0 for none */
    bool (*may_sleep)(void); /* a veto, asked just before each sleep; or NULL */
    int polls_to_look;       /* how many polls it takes to look everywhere; 0 means 1 */

    struct ll_engine_thread *thread;
    int64_t spin_until;
    int grace;  /* polls to let pass before the next decision */
    bool armed; /* the listener, for the sleep that follows the grace */
    int64_t given_back, reported_waited, reported_given_back;
};

/* Before a wait of liblull's, so that the summary names it. */
void ll_waiter_note_library(void);

/* Returns what it did. */
enum ll_action ll_waiter_pause(struct ll_waiter *waiter);
void ll_waiter_finish(struct ll_waiter *waiter);
/* The same for a wait whose end was noticed only later. */
void ll_waiter_finish_at(struct ll_waiter *waiter, int64_t now);

/* Ends a wait that the program walked away from at some unknown time. */
static inline void ll_waiter_drop(struct ll_waiter *waiter)
{
    waiter->thread = NULL;
}

/* Says that the work is moving, so that the back-off starts again. */
void ll_waiter_saw_progress(struct ll_waiter *waiter, int64_t now);

/* After a launch that had to wait. May sleep while the device works off its backlog. */
void ll_engine_queue_was_full(struct ll_backlog *backlog, int64_t waited);

/* Over UCX's TCP, MPICH 4.0 hangs if one rank finalizes while another is still in an MPI call: the
 * first has its farewell answered, and then no longer answers the other's. This gives the others
 * time to leave their last call. Keeps errno. */
void ll_pause_before_finalize(void);

/* Whether others want this thread's core, as of its latest wait. */
bool ll_engine_crowded(void);

/* The ranks to a core, if the policy would begin a crowded wait of this thread's by yielding. Else
 * 0. */
int ll_engine_yielders(void);

/* Yields unless that has lately cost whole time slices. */
void ll_engine_offer_core(void);

#endif
