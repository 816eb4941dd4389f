/* A host and a program in simulated time, driving the real policy as the engine does. */
#include "simulator.h"

#include "base/hash.h"

#include <stdlib.h>

#define POLL_COST (1 * LL_US)
#define WAKE_COST (5 * LL_US)

struct simulation *simulation_create(void)
{
    struct simulation *sim = calloc(1, sizeof *sim);
    if (!sim)
        abort();
    sim->host = (struct host){30 * LL_US, 20 * LL_US, LL_FOREVER, LL_FOREVER, 0, 0};
    sim->rules = (struct ll_rules){
        .budget = 0.005, .max_sleep = LL_FOREVER, .max_nap = LL_FOREVER, .guard = true};
    sim->now = 1000 * LL_S;
    ll_policy_init(&sim->policy, sim->now);
    return sim;
}

void simulation_reset_totals(struct simulation *sim)
{
    sim->elapsed = sim->ideal = sim->busy = sim->yields = sim->oversleeps = 0;
    sim->most_slept = sim->most_late = 0;
}

int64_t random_below(struct simulation *sim, int64_t limit)
{
    return (int64_t)(ll_hash(ll_hash(7, ++sim->random), 0) % (uint64_t)(limit + 1));
}

/* Returns the length of the sleep. */
static int64_t sleep_step(struct simulation *sim, struct ll_wait *wait, struct ll_step step,
                          int64_t ring_at)
{
    int64_t from = sim->now;
    sim->now =
        ll_min(step.until, ring_at) + sim->host.lateness + random_below(sim, sim->host.jitter);
    if (sim->host.stall && random_below(sim, 3) == 0)
        sim->now += sim->host.stall;
    /* A sleeper that a hypervisor keeps from its alarm can still be rung. */
    bool rung = ring_at < (sim->host.stall ? sim->now : step.until);
    ll_policy_slept(&sim->policy, wait, step, from, sim->now, rung ? ring_at : 0);
    return sim->now - from;
}

static void cycle(struct simulation *sim, struct work work)
{
    int64_t start = sim->now, end = start + work.length, longest = 0, wakes = 0;
    struct ll_wait wait = {.key = work.key,
                           .amount = work.amount,
                           .started = start - work.head_start,
                           .on_peer = work.on_peer,
                           .all_ring = work.all_ring};
    ll_policy_begin(&sim->policy, &sim->rules, &wait, start);
    while (sim->now < end) {
        struct ll_step step = ll_policy_next(&sim->policy, &sim->rules, &wait, sim->now);
        if (step.action == LL_SLEEP) {
            longest = ll_max(longest, sleep_step(sim, &wait, step, work.rung ? end : LL_FOREVER));
            wakes++;
        } else if (step.action == LL_YIELD) {
            ll_policy_yielded(&sim->policy, &sim->rules, &wait, sim->now, sim->now + POLL_COST);
            sim->now += POLL_COST;
            sim->yields++;
        } else {
            sim->now = ll_max(sim->now + POLL_COST / 10, ll_min(step.until, end));
        }
    }
    sim->oversleeps += ll_policy_end(&sim->policy, &wait, sim->now).overslept;
    sim->busy += sim->now - start - wait.slept + wakes * WAKE_COST;
    sim->most_slept = ll_max(sim->most_slept, wait.slept);
    sim->most_late = ll_max(sim->most_late, sim->now - end);

    bool harmed = wait.slept > sim->host.harmless_total || longest > sim->host.harmless_nap;
    int64_t host_work = work.host_work + random_below(sim, work.host_work / 100);
    sim->now += (int64_t)((double)host_work * (harmed ? 1 + sim->host.harm : 1));
    sim->elapsed += sim->now - start;
    sim->ideal += work.length + host_work;
}

void simulate(struct simulation *sim, struct work work, int cycles)
{
    for (int i = 0; i < cycles; i++)
        cycle(sim, work);
}

double speed_of(const struct simulation *sim)
{
    return (double)sim->ideal / (double)sim->elapsed;
}

double cpu_of(const struct simulation *sim)
{
    return (double)sim->busy / (double)sim->elapsed;
}
