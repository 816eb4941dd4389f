/* Each box has a few walkers. In a turn, one takes a random walk that now and then goes uphill,
 * and stays at the last of the cheapest circuits that it met. Better walkers get more turns, and
 * sometimes take over a worse one. */
#include "search.h"

#include "construct.h"
#include "random.h"
#include "rewrite.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { STEPS = 40000, TAKE_OVER_ONE_IN = 12 };

/* The odds of accepting one more instruction, and how far above its best a walk may go. */
static const struct climate {
    double least_odds, most_odds;
    int ceiling;
} climates[MACHINES] = {[THREE_INPUTS] = {0.04, 0.14, 4}, [TWO_INPUTS] = {0.1, 0.3, 8}};

struct shared {
    struct population *population;
    enum machine machine;
    struct timespec end;
    pthread_mutex_t lock; /* for the population and what follows */
    uint64_t random, turns;
};

static void walk(struct circuit *best, uint64_t *random)
{
    const struct climate *climate = &climates[best->machine];
    double odds =
        climate->least_odds + (climate->most_odds - climate->least_odds) * random_share(random);
    struct circuit circuits[2] = {*best}, *now = circuits, *next = circuits + 1;
    int cost = circuit_cost(now), best_cost = cost;
    for (int step = 0; step < STEPS; step++) {
        int allowed = cost;
        for (double luck = random_share(random);
             luck < odds && allowed < best_cost + climate->ceiling; luck /= odds)
            allowed++;
        /* With two inputs, a new gate may only spell out part of an old one. */
        if (!rewrite(now, next, allowed > cost || now->machine == TWO_INPUTS, random))
            continue;
        int next_cost = circuit_cost(next);
        if (next_cost > allowed)
            continue;
        struct circuit *spare = now;
        now = next;
        next = spare;
        cost = next_cost;
        if (cost <= best_cost) {
            best_cost = cost;
            *best = *now;
        }
    }
}

/* The better of two, which may first take the other's place. */
static struct circuit *choose_walker(struct shared *shared)
{
    int box = (int)(shared->turns++ % BOXES);
    struct circuit *walkers = shared->population->walkers[shared->machine][box];
    for (int i = 0; i < WALKERS; i++)
        if (!walkers[i].count)
            construct(&walkers[i], shared->machine, box, &shared->random);
    struct circuit *one = &walkers[random_below(&shared->random, WALKERS)];
    struct circuit *other = &walkers[random_below(&shared->random, WALKERS)];
    int lead = circuit_cost(other) - circuit_cost(one);
    struct circuit *better = lead < 0 ? other : one, *worse = lead < 0 ? one : other;
    if (abs(lead) > 1 && !random_below(&shared->random, TAKE_OVER_ONE_IN))
        *worse = *better;
    return better;
}

static bool has_time(const struct shared *shared)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec != shared->end.tv_sec ? now.tv_sec < shared->end.tv_sec
                                            : now.tv_nsec < shared->end.tv_nsec;
}

static void *take_turns(void *context)
{
    struct shared *shared = context;
    pthread_mutex_lock(&shared->lock);
    while (has_time(shared) || shared->turns < BOXES) {
        struct circuit *walker = choose_walker(shared), circuit = *walker;
        uint64_t random = random_bits(&shared->random);
        pthread_mutex_unlock(&shared->lock);
        walk(&circuit, &random);
        pthread_mutex_lock(&shared->lock);
        if (circuit_cost(&circuit) <= circuit_cost(walker))
            *walker = circuit;
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

void search(struct population *population, enum machine machine, int seconds, int threads)
{
    struct shared shared = {population, machine, .lock = PTHREAD_MUTEX_INITIALIZER};
    clock_gettime(CLOCK_MONOTONIC, &shared.end);
    shared.random = (uint64_t)shared.end.tv_sec << 30 | shared.end.tv_nsec;
    shared.end.tv_sec += seconds;
    pthread_t helpers[MAX_THREADS];
    int started = 0;
    while (started < threads - 1 && !pthread_create(&helpers[started], NULL, take_turns, &shared))
        started++;
    take_turns(&shared);
    while (started--)
        pthread_join(helpers[started], NULL);
}
