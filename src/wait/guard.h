/* The guard against harm. On some hosts a sleep that ends on time still slows the work after it.
 * The guard alternates stretches with and without sleep, compares whole cycles (one wait and the
 * host work up to the next), and searches for the longest sleep that does no harm. */
#ifndef LULL_WAIT_GUARD_H
#define LULL_WAIT_GUARD_H

#include <stdbool.h>
#include <stdint.h>

struct ll_cycle {
    int64_t waited, slept, worked;
};

struct ll_guard_stretch {
    int64_t cycles, whole, worked;
};

/* Slowdowns seen in the pairs of one trial, as shares of a cycle. */
struct ll_guard_series {
    double sum, squares, worst;
};

struct ll_guard {
    int64_t cap;    /* the verdict: most sleep in one wait, or LL_FOREVER */
    int64_t trials; /* searches finished */
    double harm;    /* the slowdown that sleeping without a cap caused in the last one */

    struct ll_cycle usual; /* moving averages */
    int64_t sleepy_cycles; /* since the last search */
    int64_t rested, rest;  /* time since the last search, and how much the next one needs */

    bool searching;
    int64_t harmless, harmful, trying, resolution; /* caps */
    int64_t spun;                                  /* what the search has cost */
    int stretch_index;
    struct ll_guard_stretch with_sleep, without;
    struct ll_guard_series whole, worked;
};

void ll_guard_init(struct ll_guard *guard);

/* The cap for the next wait: the verdict, a cap on trial, or 0 in a stretch without sleep. */
int64_t ll_guard_cap(const struct ll_guard *guard);

/* Reports the cycle whose wait ran under ll_guard_cap(). A slowdown past `tolerance` is harm. */
void ll_guard_observe(struct ll_guard *guard, struct ll_cycle cycle, double tolerance);

/* Whether a wait of this age shows that the program has left the rhythm under test. */
bool ll_guard_out_of_rhythm(const struct ll_guard *guard, int64_t age);

/* Drops the search in progress, if any, and keeps the last verdict. */
void ll_guard_abandon(struct ll_guard *guard);

#endif
