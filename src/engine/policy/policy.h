/* The wait policy: spin, yield or sleep? Pure functions of the times that they are given,
 * so that tests run them in simulated time. All times are nanoseconds. */
#ifndef LULL_ENGINE_POLICY_POLICY_H
#define LULL_ENGINE_POLICY_POLICY_H

#include "base/clock.h"
#include "engine/policy/guard.h"
#include "engine/policy/history.h"
#include "engine/policy/lateness.h"
#include "engine/settings.h"

/* About what going to sleep and waking again takes. */
#define LL_TOO_SHORT_TO_SLEEP (80 * LL_US)
/* Long enough for a few ranks on one core to pass a message each. */
#define LL_BRIEF_PEER_WAIT (300 * LL_US)
/* A peer that has lost its core for a time slice is back within this. */
#define LL_MOST_PATIENCE (5 * LL_MS)
/* A longer yield has lost a whole time slice. */
#define LL_COSTLY_YIELD (1 * LL_MS)

/* The settings and host facts in force. */
struct ll_rules {
    enum ll_mode mode;
    double budget;
    int64_t max_sleep, max_nap, fixed_sleep;
    bool guard;
    int cores, sharers; /* that the job may use; and ranks or waiting threads to each */
    bool starved;       /* more ranks and threads want the cores than there are */
    bool preempted;     /* this thread keeps losing its core to other programs */
    bool throttled;     /* the limit is a cgroup quota, which yielding does not spare */
};

/* What one thread has learnt. */
struct ll_policy {
    struct ll_history history;
    struct ll_lateness lateness;
    struct ll_guards guards;
    int64_t credit, credit_time;     /* delay that the budget still allows, and as of when */
    int64_t crowded_until;           /* a recent yield let another thread run */
    int64_t yields_costly_until;     /* recent yields lost whole time slices */
    int64_t costly_yield_end;        /* when the latest of them returned */
    int taken_yields, costly_yields; /* scores that rise and fall with the evidence */
    int rings_doubted; /* waits that a ring must end before rings are relied on again */
    int64_t patience, peer_wait_end; /* yielding that brief waits have earned, and as of when */
    int64_t cycle_waited, cycle_end; /* the last wait, until its guard has heard of it */
    int64_t work_end;                /* of the host work after that wait, if it is known yet */
    struct ll_guard *cycle_guard;
};

enum ll_action { LL_SPIN, LL_YIELD, LL_SLEEP };

enum ll_purpose {
    LL_BACK_OFF, /* the end is unknown, and may well come during this sleep */
    LL_STEADY,   /* the same, in a row of naps whose delay is within the budget by their length */
    LL_LOOK_IN,  /* the end is not expected for a long time yet */
    LL_APPROACH, /* meant to end just before the work does */
};

struct ll_step {
    enum ll_action action;
    enum ll_purpose purpose;
    int64_t until; /* sleep till then, or spin till then without asking the policy again */
};

/* One wait. The caller fills the first group and zeroes the rest. */
struct ll_wait {
    uint64_t key;     /* 0 if the work's length cannot be learnt */
    uint64_t family;  /* a coarser key, whose history stands in while `key` has none; or 0 */
    int64_t started;  /* when the work was submitted, or 0 */
    int64_t expected; /* a first guess at its length, or 0 */
    uint64_t amount;  /* to which the lengths under `key` are proportional, or 0 */
    bool on_peer;     /* waiting for another process, which may need this very core */
    bool all_ring;    /* every such process can end a sleep */
    bool naps_only;   /* its end would go unnoticed after a long sleep */
    bool unhurried;   /* the device has much more work queued, so waking late delays nothing */

    struct ll_record *record;   /* the history that predicts this wait */
    struct ll_record *relative; /* the other of the two keys' histories; it learns too */
    bool in_gap;            /* it has just outlasted a sample, so the lengths are spread widely */
    bool is_cycle;          /* it was long enough to sleep in, so the guard counts it */
    struct ll_guard *guard; /* of the kind that it seemed to be at its latest sleep */
    bool surveyed;          /* `scatter` has been worked out */
    struct ll_scatter scatter; /* of `record` */
    bool cut_to_naps, capped;  /* by a verdict of the guard's */
    int64_t begun;
    int64_t quiet_since; /* the last sign of progress */
    int64_t yielded_at;  /* when the latest yield returned */
    int64_t target;      /* the predicted end that the latest sleep aimed at */
    int64_t slept;
    int yields; /* since the last sign of progress */
    /* The latest sleep, until a poll after it shows that the work outlasted it. */
    struct ll_nap {
        bool open, late; /* `late` by more than is usual */
        enum ll_purpose purpose;
        int64_t from, to, rung_at;
    } nap;
};

struct ll_outcome {
    int64_t waited, delay;
    bool overslept;
};

void ll_policy_init(struct ll_policy *policy, int64_t now);

/* Call after the first poll has found the work unfinished. */
void ll_policy_begin(struct ll_policy *policy, const struct ll_rules *rules, struct ll_wait *wait,
                     int64_t now);

/* What to do after a poll that found the work unfinished. */
struct ll_step ll_policy_next(struct ll_policy *policy, const struct ll_rules *rules,
                              struct ll_wait *wait, int64_t now);

/* The guard's limits on a sleep that ll_policy_next() is about to choose. */
struct ll_limits ll_policy_guard(struct ll_policy *policy, const struct ll_rules *rules,
                                 struct ll_wait *wait, int64_t now);

/* How the step went. `rung_at` is when a peer ended the sleep, or 0. */
void ll_policy_slept(struct ll_policy *policy, struct ll_wait *wait, struct ll_step step,
                     int64_t from, int64_t to, int64_t rung_at);
void ll_policy_yielded(struct ll_policy *policy, const struct ll_rules *rules, struct ll_wait *wait,
                       int64_t from, int64_t to);

/* The work is moving, though the wait goes on. Returns the delay that a sleep has caused it. */
int64_t ll_policy_progress(struct ll_policy *policy, const struct ll_rules *rules,
                           struct ll_wait *wait, int64_t now);

/* Learns from a wait whose work is now done, and charges its delay to the budget. */
struct ll_outcome ll_policy_end(struct ll_policy *policy, struct ll_wait *wait, int64_t now);

/* Marks a wait that ends without its work being done, so that nothing is learnt from it. */
static inline void ll_wait_forget(struct ll_wait *wait)
{
    wait->record = wait->relative = NULL;
    wait->nap.open = false;
}

/* Whether others want this core, by count or by recent experience. */
static inline bool ll_policy_crowded(const struct ll_policy *policy, const struct ll_rules *rules,
                                     int64_t now)
{
    return rules->starved || now < policy->crowded_until;
}

#endif
