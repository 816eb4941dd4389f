/* The guard against harm: see guard.h. */
#include "wait/guard.h"

#include "core/clock.h"

enum {
    CYCLES_BEFORE_SEARCH = 8,
    CYCLES_IN_STRETCH = 2,
    PAIRS_TO_ACQUIT = 2,
    PAIRS_TO_CONVICT = 3,
    MOST_PAIRS = 8,
    /* A search spins; resting this many times as long holds its cost to 0.25% of a core. */
    REST_FACTOR = 400,
    SEARCH_PRECISION = 16,
};
#define SHORTEST_STRETCH (10 * LL_MS)
#define REST_WITHOUT_HOST_WORK (30 * LL_S)

enum verdict { UNDECIDED, HARMLESS, HARMFUL };

void ll_guard_init(struct ll_guard *guard)
{
    *guard = (struct ll_guard){.cap = LL_FOREVER};
}

/* Sleep, none, none, sleep: this order cancels a steady drift. */
static bool stretch_sleeps(const struct ll_guard *guard)
{
    return (guard->stretch_index + 1) % 4 < 2;
}

int64_t ll_guard_cap(const struct ll_guard *guard)
{
    return !guard->searching ? guard->cap : stretch_sleeps(guard) ? guard->trying : 0;
}

static void start_trial(struct ll_guard *guard, int64_t cap)
{
    guard->searching = true;
    guard->trying = cap;
    guard->stretch_index = 0;
    guard->with_sleep = guard->without = (struct ll_guard_stretch){0};
    guard->whole = guard->worked = (struct ll_guard_series){0};
}

void ll_guard_abandon(struct ll_guard *guard)
{
    if (!guard->searching)
        return;
    guard->searching = false;
    guard->rest = guard->spun * REST_FACTOR;
    guard->rested = guard->sleepy_cycles = guard->spun = 0;
}

bool ll_guard_out_of_rhythm(const struct ll_guard *guard, int64_t age)
{
    return guard->searching && age > 8 * guard->usual.waited + 20 * LL_MS;
}

static void add_pair(struct ll_guard_series *series, double slowdown)
{
    series->sum += slowdown;
    series->squares += slowdown * slowdown;
    series->worst = slowdown > series->worst ? slowdown : series->worst;
}

/* Past the tolerance, and too many standard errors from zero to be noise. */
static bool convicts(const struct ll_guard_series *series, int pairs, double tolerance)
{
    double mean = series->sum / pairs;
    double variance_of_mean = (series->squares - mean * series->sum) / (pairs - 1) / pairs;
    double needed = pairs == PAIRS_TO_CONVICT ? 8 : pairs < 6 ? 5 : 3.5;
    return mean > tolerance && mean * mean > needed * needed * variance_of_mean;
}

/* The whole cycle shows any harm; the host work alone shows it even when the waits vary. */
static enum verdict judge(const struct ll_guard *guard, int pairs, double tolerance)
{
    if (pairs >= PAIRS_TO_CONVICT &&
        (convicts(&guard->whole, pairs, tolerance) ||
         /* Slower host work is free if it merely shortens the wait for work already running. */
         (convicts(&guard->worked, pairs, tolerance) && guard->whole.sum > guard->worked.sum / 4)))
        return HARMFUL;
    bool clear = guard->whole.worst < tolerance && guard->worked.worst < tolerance;
    return pairs >= MOST_PAIRS || (pairs >= PAIRS_TO_ACQUIT && clear) ? HARMLESS : UNDECIDED;
}

static void finish_search(struct ll_guard *guard, int64_t cap)
{
    guard->cap = cap;
    guard->trials++;
    ll_guard_abandon(guard);
}

static void apply(struct ll_guard *guard, enum verdict verdict, double slowdown)
{
    if (guard->trying == LL_FOREVER) {
        guard->harm = verdict == HARMFUL ? slowdown : 0;
        if (verdict == HARMLESS) {
            finish_search(guard, LL_FOREVER);
            return;
        }
        guard->cap = guard->harmless = 0;
        guard->harmful = guard->usual.waited;
        guard->resolution = guard->harmful / SEARCH_PRECISION + 1;
    } else if (verdict == HARMFUL) {
        guard->harmful = guard->trying;
    } else {
        guard->cap = guard->harmless = guard->trying;
    }
    if (guard->harmful - guard->harmless <= guard->resolution)
        finish_search(guard, guard->harmless);
    else
        start_trial(guard, (guard->harmless + guard->harmful) / 2);
}

static double per_cycle(int64_t total, const struct ll_guard_stretch *stretch)
{
    return (double)total / (double)stretch->cycles;
}

static void close_pair(struct ll_guard *guard, double tolerance)
{
    const struct ll_guard_stretch *a = &guard->with_sleep, *b = &guard->without;
    double cycle = per_cycle(b->whole, b);
    add_pair(&guard->whole, per_cycle(a->whole, a) / cycle - 1);
    add_pair(&guard->worked, (per_cycle(a->worked, a) - per_cycle(b->worked, b)) / cycle);
    guard->with_sleep = guard->without = (struct ll_guard_stretch){0};
    int pairs = guard->stretch_index / 2;
    enum verdict verdict = judge(guard, pairs, tolerance);
    if (verdict != UNDECIDED)
        apply(guard, verdict, guard->whole.sum / pairs);
}

static void observe_trial(struct ll_guard *guard, struct ll_cycle cycle, double tolerance)
{
    struct ll_guard_stretch *stretch = stretch_sleeps(guard) ? &guard->with_sleep : &guard->without;
    guard->spun += stretch_sleeps(guard) ? 0 : cycle.waited;
    stretch->cycles++;
    stretch->whole += cycle.waited + cycle.worked;
    stretch->worked += cycle.worked;
    if (stretch->cycles >= CYCLES_IN_STRETCH && stretch->whole >= SHORTEST_STRETCH &&
        ++guard->stretch_index % 2 == 0)
        close_pair(guard, tolerance);
}

static void average(int64_t *mean, int64_t value)
{
    *mean = *mean ? *mean + (value - *mean) / 4 : value;
}

void ll_guard_observe(struct ll_guard *guard, struct ll_cycle cycle, double tolerance)
{
    average(&guard->usual.waited, cycle.waited);
    average(&guard->usual.worked, cycle.worked);
    if (guard->searching) {
        observe_trial(guard, cycle, tolerance);
        return;
    }
    guard->rested += cycle.waited + cycle.worked;
    guard->sleepy_cycles += cycle.slept > 0 || guard->cap == 0;
    /* Harm to host work cannot exceed the host work, so a cycle with next to none can wait. */
    bool exposed = (double)guard->usual.worked > tolerance * (double)guard->usual.waited;
    int64_t rest = exposed ? guard->rest : ll_max(guard->rest, REST_WITHOUT_HOST_WORK);
    if (guard->sleepy_cycles >= CYCLES_BEFORE_SEARCH && guard->rested >= rest)
        start_trial(guard, LL_FOREVER);
}
