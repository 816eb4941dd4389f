/* The guard against harm. On some hosts a sleep that ends on time still slows the work after it.
 * The guard alternates stretches with and without sleep, compares whole cycles (one wait and the
 * host work up to the next). Where it finds harm it first tries cutting each sleep into short naps,
 * and if those harm too, it searches for the longest sleep per wait that does not.
 * What harms among short waits says nothing of long ones, so each kind of wait has its own guard.
 */
#ifndef LULL_ENGINE_POLICY_GUARD_H
#define LULL_ENGINE_POLICY_GUARD_H

#include <stdbool.h>
#include <stdint.h>

/* A core that idles for less than this keeps its caches: processors stay out of their deep idle
 * states, and KVM holds on to the virtual core (halt_poll_ns is 200 us by default). */
#define LL_WARM_NAP INT64_C(185000)

/* LL_FOREVER where there is no limit. */
struct ll_limits {
    int64_t nap; /* on one sleep */
    int64_t cap; /* on all the sleep in one wait */
};

struct ll_cycle {
    int64_t waited, worked;
};

struct ll_guard_stretch {
    int64_t cycles, whole, worked;
};

/* Slowdowns seen in the pairs of one trial, as shares of a cycle. */
struct ll_guard_series {
    double sum, squares, worst;
};

struct ll_guard {
    struct ll_limits verdict;
    int64_t trials; /* searches finished, until the engine has counted them */
    double harm;    /* the slowdown that sleeping without limits caused in the last one */

    struct ll_cycle usual;  /* moving averages */
    struct ll_cycle lately; /* fading sums; other kinds' cycles in between count as waited */
    int64_t own_lately;     /* the same of its own waits alone */
    int64_t heard_at;
    int64_t last_worked[2];
    struct ll_cycle judged; /* `usual` at the last search; zeros once the rhythm has changed */
    int64_t sleepy_cycles;  /* since the last search */
    int64_t exposed;        /* host work since the last search that spun */
    int64_t rested, rest;   /* time since the last search, and how much the next one needs */

    bool searching;
    struct ll_limits trying, control;
    int64_t harmless, harmful, resolution; /* caps */
    int64_t spun;                          /* what the search has cost */
    int stretch_index;
    struct ll_guard_stretch with_sleep, without;
    struct ll_guard_series whole, worked;
};

/* One thread's guards. Waits are of a kind if their lengths are within a factor of three.
 * Starts as zeros. */
enum { LL_GUARD_KINDS = 8 };
struct ll_guards {
    struct ll_guard kind[LL_GUARD_KINDS];
    uint64_t last_use[LL_GUARD_KINDS], uses;
};

/* The guard for a wait of about this length, or NULL if there has been none. */
struct ll_guard *ll_guards_find(struct ll_guards *guards, int64_t length);

/* The guard that is to hear of a wait which ran under `ruling` (or NULL) and lasted `length`.
 * A new kind replaces the least recently used. NULL if the wait would spoil a trial. */
struct ll_guard *ll_guards_assign(struct ll_guards *guards, struct ll_guard *ruling,
                                  int64_t length);

/* The limits for the next wait: the verdict, those on trial, or those of a control stretch.
 * There are none if `guard` is NULL. */
struct ll_limits ll_guard_limits(const struct ll_guard *guard);

/* Reports the cycle whose wait ran under ll_guard_limits(). */
void ll_guard_observe(struct ll_guard *guard, struct ll_cycle cycle, double budget, int64_t now);

/* Drops the search in progress, if any, and keeps the last verdict. */
void ll_guard_abandon(struct ll_guard *guard);

#endif
