/* A host and a program in simulated time, driving the real policy as the engine does. */
#ifndef LULL_TESTS_WAIT_SIMULATOR_H
#define LULL_TESTS_WAIT_SIMULATOR_H

#include "base/clock.h"
#include "engine/policy/policy.h"

struct host {
    int64_t lateness, jitter; /* a sleep ends late by the first and up to the second more */
    /* Host work is slower by `harm` after a wait with more sleep, or a longer sleep, than these. */
    int64_t harmless_total, harmless_nap;
    double harm;
    int64_t stall; /* one sleep in three ends this much later still */
};

struct simulation {
    struct host host;
    struct ll_rules rules;
    struct ll_policy policy;
    uint64_t random;
    int64_t now;
    /* Since the last simulation_reset_totals(). */
    int64_t elapsed, ideal, busy, yields, oversleeps, most_slept, most_late;
};

/* One wait, then `host_work`. With `rung`, a peer rings the doorbell at the end. */
struct work {
    uint64_t key;
    int64_t length, host_work;
    bool on_peer, rung, all_ring;
    uint64_t amount;
    int64_t head_start; /* how long before the wait the work was submitted */
};

/* Default settings on a host whose sleeps end 30 to 50 us late. Free it with free(). */
struct simulation *simulation_create(void);
void simulation_reset_totals(struct simulation *sim);
void simulate(struct simulation *sim, struct work work, int cycles);

int64_t random_below(struct simulation *sim, int64_t limit);
double speed_of(const struct simulation *sim);
/* CPU time in waits, as a share of all the time. */
double cpu_of(const struct simulation *sim);

#endif
