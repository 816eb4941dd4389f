/* Measuring how late sleeps end, and whether work runs slower after one. Every case takes its turn
 * in each round, so that drift and the time limit touch all alike. */
#include "cmd/doctor/gather.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "cmd/common/statistics/stats.h"

#include <stdlib.h>
#include <string.h>

#define TIME_FOR_LATENESS (700 * LL_MS)
#define TIME_FOR_WORK (1900 * LL_MS)
enum { ROUNDS = 15, LINES = 4096, WARMING_WALKS = 16, MOST_PLACES = 3 };

static const int64_t late_lengths[] = {100 * LL_US, LL_MS, 5 * LL_MS};
/* 180 us lies just under the 200 us for which KVM, by default, keeps an idle guest on its core. */
static const int64_t work_lengths[] = {50 * LL_US, 180 * LL_US, LL_MS, 4 * LL_MS, 20 * LL_MS};

_Static_assert(LL_COUNT(late_lengths) * LL_SLEEP_BUSY <= LL_MOST_SLEEP_ROWS, "too many cases");
_Static_assert(LL_COUNT(work_lengths) * MOST_PLACES <= LL_MOST_SLEEP_ROWS, "too many cases");

static void measure_lateness(struct ll_sleep_facts *sleeps)
{
    for (int call = 0; call < LL_SLEEP_BUSY; call++)
        for (size_t i = 0; i < LL_COUNT(late_lengths); i++)
            sleeps->late[sleeps->late_count++] =
                (struct ll_late_sleep){.call = call, .length = late_lengths[i]};
    double late[LL_MOST_SLEEP_ROWS][ROUNDS];
    int rounds = 0;
    int64_t deadline = ll_now() + TIME_FOR_LATENESS;
    do {
        for (int i = 0; i < sleeps->late_count; i++) {
            int64_t due = ll_now() + sleeps->late[i].length;
            ll_sleep_until(sleeps->late[i].call, due);
            late[i][rounds] = (double)(ll_now() - due);
        }
    } while (++rounds < ROUNDS && ll_now() < deadline);
    for (int i = 0; i < sleeps->late_count; i++) {
        sleeps->late[i].median = (int64_t)ll_median(late[i], (size_t)rounds);
        sleeps->late[i].worst = (int64_t)late[i][rounds - 1];
        sleeps->late[i].samples = rounds;
    }
}

/* The work is one walk round 256 KiB in an order that no prefetcher guesses. That fits a core's own
 * cache, so its time follows both the clock rate and what the cache has lost. */
struct line {
    _Alignas(64) const struct line *volatile next;
};

static void link_ring(struct line *ring)
{
    for (size_t i = 0; i < LINES; i++)
        ring[i].next = &ring[i];
    for (size_t i = LINES - 1; i > 0; i--) { /* Sattolo's shuffle leaves a single cycle. */
        size_t other = ll_hash(1, i) % i;
        const struct line *next = ring[i].next;
        ring[i].next = ring[other].next;
        ring[other].next = next;
    }
}

static int64_t time_walk(const struct line *line)
{
    int64_t start = ll_now();
    for (int i = 0; i < LINES; i++)
        line = line->next;
    return ll_max(1, ll_now() - start);
}

static double time_after(enum ll_sleep_call call, int64_t length, const struct line *ring)
{
    for (int i = 0; i < WARMING_WALKS; i++)
        time_walk(ring);
    ll_sleep_until(call, ll_now() + length);
    return (double)time_walk(ring);
}

static double time_pair(int64_t length, bool sleep_first, const struct line *ring)
{
    double first = time_after(sleep_first ? LL_SLEEP_AUTO : LL_SLEEP_BUSY, length, ring);
    double second = time_after(sleep_first ? LL_SLEEP_BUSY : LL_SLEEP_AUTO, length, ring);
    return sleep_first ? first / second : second / first;
}

/* Unpinned, then the first and the last CPU, which lie on different sockets if any two do. */
static void plan_work(const cpu_set_t *allowed, struct ll_sleep_facts *sleeps)
{
    int places[MOST_PLACES] = {-1, -1, -1};
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, allowed))
            places[places[1] < 0 ? 1 : 2] = cpu;
    for (int place = 0; place < (places[2] < 0 ? 1 : MOST_PLACES); place++)
        for (size_t i = 0; i < LL_COUNT(work_lengths); i++)
            sleeps->after[sleeps->after_count++] =
                (struct ll_work_after_sleep){.cpu = places[place], .length = work_lengths[i]};
}

static int move_to(int cpu, const cpu_set_t *allowed)
{
    cpu_set_t mask = *allowed;
    if (cpu >= 0) {
        CPU_ZERO(&mask);
        CPU_SET(cpu, &mask);
    }
    if (sched_setaffinity(0, sizeof mask, &mask))
        return ll_fail(errno, "cannot move between CPUs: %s", strerror(errno));
    return 0;
}

static int measure_work(const cpu_set_t *allowed, const struct line *ring,
                        struct ll_sleep_facts *sleeps)
{
    double ratios[LL_MOST_SLEEP_ROWS][ROUNDS];
    int rounds = 0;
    int64_t deadline = ll_now() + TIME_FOR_WORK;
    do {
        for (int i = 0; i < sleeps->after_count; i++) {
            int status = move_to(sleeps->after[i].cpu, allowed);
            if (status)
                return status;
            ratios[i][rounds] = time_pair(sleeps->after[i].length, rounds % 2, ring);
        }
    } while (++rounds < ROUNDS && ll_now() < deadline);
    for (int i = 0; i < sleeps->after_count; i++) {
        sleeps->after[i].ratio = ll_median(ratios[i], (size_t)rounds);
        sleeps->after[i].ratio_low = ratios[i][rounds / 4];
        sleeps->after[i].pairs = rounds;
    }
    return 0;
}

int ll_measure_sleeps(struct ll_sleep_facts *sleeps)
{
    measure_lateness(sleeps);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return ll_fail(errno, "cannot read the affinity mask: %s", strerror(errno));
    struct line *ring = aligned_alloc(sizeof *ring, LINES * sizeof *ring);
    if (!ring)
        return ll_fail(ENOMEM, "out of memory");
    link_ring(ring);
    plan_work(&allowed, sleeps);
    int status = measure_work(&allowed, ring, sleeps);
    if (status)
        sleeps->after_count = 0;
    else
        status = move_to(-1, &allowed);
    free(ring);
    return status;
}
