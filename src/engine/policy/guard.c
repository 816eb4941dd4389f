/* The guard against harm: see guard.h. */
#include "engine/policy/guard.h"

#include "base/clock.h"

enum {
    /* The first cycles of a kind are still teaching the prediction. */
    CYCLES_BEFORE_SEARCH = 8,
    /* The first cycle of a stretch still feels the sleeps of the one before. */
    CYCLES_IN_STRETCH = 2,
    /* Two pairs are the fewest that cancel a drift, and three give a spread to judge by. Harm that
     * does not show in the most is lost in the program's own noise. */
    PAIRS_TO_ACQUIT = 2,
    PAIRS_TO_CONVICT = 3,
    MOST_PAIRS = 8,
    MOST_PAIRS_BESIDE_NAPS = 4,
    /* A search spins; resting this many times as long holds its cost to 0.25% of a core. */
    REST_FACTOR = 400,
    /* Each halving of the step costs a trial, and a fifth would save 3% of a core. */
    SEARCH_PRECISION = 16,
    /* Harm has been seen to differ between waits ten times apart, and jitter stays within this. */
    KIND_FACTOR = 3,
    /* A moving average follows a new rhythm within the cycles before a search. */
    CYCLES_AVERAGED = 4,
    /* Host work under this part of the wait is next to nothing. */
    TRIFLE = 100,
    /* Host work is a break in the rhythm if it is this many waits long, and that many times the
     * latest work. */
    WAITS_IN_A_PAUSE = 4,
    WORKS_IN_A_PAUSE = 100,
    /* Slower host work counts if at least this part of it shows in the whole cycle. */
    PART_THAT_SHOWS = 4,
    /* Kinds that come in random order need this many cycles to show their share of the time. */
    CYCLES_FOR_SHARE = 32,
    /* A moving average of host work that varies at random stays within this factor. */
    RHYTHM_FACTOR = 6,
    /* A new rhythm cuts the rest to a few times what the last search cost. */
    NEW_RHYTHM_HASTE = 64,
    /* Naps cost little CPU time, so any harm past the budget calls for them. A cap costs much. */
    BUDGETS_TO_JUSTIFY_CAP = 3,
};
/* Several time slices, so that one interruption does not decide a pair. */
#define SHORTEST_STRETCH (10 * LL_MS)
/* The share of host work, as it is timed after sleeps, that may be due to them. */
#define MOST_OF_WORK_LOST (2.0 / 3)
/* Spinning that is not worth putting off: the shortest search among waits of 8 ms. */
#define TRIFLING_SEARCH (32 * LL_MS)
/* A longer gap between two cycles of a kind is another phase of the program. */
#define WIDEST_SPACING (50 * LL_MS)
/* Harm to the device's own work is rare, and looked for no sooner than this. */
#define REST_WITHOUT_HOST_WORK (30 * LL_S)

/* Standard errors that convict, by the number of pairs: about Student's t at 1%, one-sided, with
 * some to spare since every pair is another chance. */
static const double ERRORS_TO_CONVICT[MOST_PAIRS + 1] = {[3] = 8, 5, 5, 3.5, 3.5, 3.5};
/* Host work in the first trial is held to less, as a wrong verdict there only brings naps. */
#define ERRORS_TO_NAP 2.5

enum finding { UNDECIDED, HARMLESS, HARMFUL };
static const struct ll_limits unlimited = {LL_FOREVER, LL_FOREVER};
static const struct ll_limits naps = {LL_WARM_NAP, LL_FOREVER};

static struct ll_limits capped(int64_t cap)
{
    return (struct ll_limits){LL_FOREVER, cap};
}

static bool trying_no_limit(const struct ll_guard *guard)
{
    return guard->trying.nap == LL_FOREVER && guard->trying.cap == LL_FOREVER;
}

static double ratio_of(int64_t a, int64_t b)
{
    return (double)ll_max(a, b) / (double)ll_max(1, ll_min(a, b));
}

struct ll_guard *ll_guards_find(struct ll_guards *guards, int64_t length)
{
    struct ll_guard *nearest = NULL;
    double least = KIND_FACTOR;
    for (int i = 0; i < LL_GUARD_KINDS && guards->last_use[i]; i++) {
        double ratio = ratio_of(guards->kind[i].usual.waited, length);
        if (ratio < least) {
            least = ratio;
            nearest = &guards->kind[i];
        }
    }
    return nearest;
}

static struct ll_guard *new_kind(struct ll_guards *guards, int64_t length)
{
    int oldest = 0;
    for (int i = 1; i < LL_GUARD_KINDS; i++)
        if (guards->last_use[i] < guards->last_use[oldest])
            oldest = i;
    guards->kind[oldest] = (struct ll_guard){.verdict = unlimited, .usual.waited = length};
    return &guards->kind[oldest];
}

struct ll_guard *ll_guards_assign(struct ll_guards *guards, struct ll_guard *ruling, int64_t length)
{
    /* The ruling guard has first claim, or a sleep that lengthens a wait would escape its trial. */
    struct ll_guard *guard = ruling && ratio_of(ruling->usual.waited, length) < KIND_FACTOR
                                 ? ruling
                                 : ll_guards_find(guards, length);
    if (!guard)
        guard = new_kind(guards, length);
    guards->last_use[guard - guards->kind] = ++guards->uses;
    return guard == ruling || !guard->searching ? guard : NULL;
}

/* Sleep, none, none, sleep: this order cancels a steady drift. */
static bool stretch_sleeps(const struct ll_guard *guard)
{
    return (guard->stretch_index + 1) % 4 < 2;
}

struct ll_limits ll_guard_limits(const struct ll_guard *guard)
{
    if (!guard)
        return unlimited;
    return !guard->searching       ? guard->verdict
           : stretch_sleeps(guard) ? guard->trying
                                   : guard->control;
}

static void start_trial(struct ll_guard *guard, struct ll_limits limits)
{
    guard->searching = true;
    guard->trying = limits;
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

static void add_pair(struct ll_guard_series *series, double slowdown)
{
    series->sum += slowdown;
    series->squares += slowdown * slowdown;
    series->worst = slowdown > series->worst ? slowdown : series->worst;
}

/* Past the tolerance, and more than `errors` standard errors from zero. */
static bool convicts(const struct ll_guard_series *series, int pairs, double tolerance,
                     double errors)
{
    double mean = series->sum / pairs;
    double variance_of_mean = (series->squares - mean * series->sum) / (pairs - 1) / pairs;
    return mean > tolerance && mean * mean > errors * errors * variance_of_mean;
}

/* The whole cycle shows any harm; the host work alone shows it even when the waits vary. */
static enum finding judge(const struct ll_guard *guard, int pairs, double budget)
{
    bool first = trying_no_limit(guard);
    double tolerance = first ? budget : budget * BUDGETS_TO_JUSTIFY_CAP;
    double errors = ERRORS_TO_CONVICT[pairs];
    /* Slower host work is free if it merely shortens the wait for work that is already running. */
    bool work_matters = guard->whole.sum > guard->worked.sum / PART_THAT_SHOWS;
    if (pairs >= PAIRS_TO_CONVICT && (convicts(&guard->whole, pairs, tolerance, errors) ||
                                      (work_matters && convicts(&guard->worked, pairs, tolerance,
                                                                first ? ERRORS_TO_NAP : errors))))
        return HARMFUL;
    bool clear = guard->whole.worst < tolerance && guard->worked.worst < tolerance / 2;
    /* Naps cost so little that they get the benefit of the doubt. */
    if (guard->control.cap && pairs >= MOST_PAIRS_BESIDE_NAPS)
        return guard->whole.sum > tolerance * pairs && guard->worked.sum > tolerance * pairs
                   ? HARMFUL
                   : HARMLESS;
    return pairs >= MOST_PAIRS || (pairs >= PAIRS_TO_ACQUIT && clear) ? HARMLESS : UNDECIDED;
}

static void finish_search(struct ll_guard *guard)
{
    guard->trials++;
    guard->judged = guard->usual;
    ll_guard_abandon(guard);
}

static void apply(struct ll_guard *guard, enum finding finding, double slowdown)
{
    if (trying_no_limit(guard))
        guard->harm = finding == HARMFUL ? slowdown : 0;
    if (finding == HARMLESS)
        guard->verdict = guard->trying;
    if (guard->control.cap) {
        guard->verdict = finding == HARMFUL ? naps : unlimited;
        finish_search(guard);
        return;
    }
    if (guard->trying.cap != LL_FOREVER) {
        *(finding == HARMFUL ? &guard->harmful : &guard->harmless) = guard->trying.cap;
    } else if (finding == HARMLESS) {
        finish_search(guard);
        return;
    } else if (trying_no_limit(guard)) {
        guard->verdict = naps;
        start_trial(guard, naps);
        return;
    } else {
        guard->verdict = capped(0);
        guard->harmless = 0;
        guard->harmful = guard->usual.waited;
        guard->resolution = guard->harmful / SEARCH_PRECISION + 1;
    }
    if (guard->harmful - guard->harmless <= guard->resolution)
        finish_search(guard);
    else
        start_trial(guard, capped((guard->harmless + guard->harmful) / 2));
}

static double per_cycle(int64_t total, const struct ll_guard_stretch *stretch)
{
    return (double)total / (double)stretch->cycles;
}

static void close_pair(struct ll_guard *guard, double budget)
{
    const struct ll_guard_stretch *a = &guard->with_sleep, *b = &guard->without;
    double cycle = per_cycle(b->whole, b);
    add_pair(&guard->whole, per_cycle(a->whole, a) / cycle - 1);
    add_pair(&guard->worked, (per_cycle(a->worked, a) - per_cycle(b->worked, b)) / cycle);
    guard->with_sleep = guard->without = (struct ll_guard_stretch){0};
    int pairs = guard->stretch_index / 2;
    enum finding finding = judge(guard, pairs, budget);
    if (finding != UNDECIDED)
        apply(guard, finding, guard->whole.sum / pairs);
}

static void observe_trial(struct ll_guard *guard, struct ll_cycle cycle, double budget)
{
    struct ll_guard_stretch *stretch = stretch_sleeps(guard) ? &guard->with_sleep : &guard->without;
    guard->spun += stretch_sleeps(guard) || guard->control.cap ? 0 : cycle.waited;
    stretch->cycles++;
    stretch->whole += cycle.waited + cycle.worked;
    stretch->worked += cycle.worked;
    if (stretch->cycles >= CYCLES_IN_STRETCH && stretch->whole >= SHORTEST_STRETCH &&
        ++guard->stretch_index % 2 == 0)
        close_pair(guard, budget);
}

static void average(int64_t *mean, int64_t value)
{
    *mean = *mean ? *mean + (value - *mean) / CYCLES_AVERAGED : value;
}

/* A verdict says little once the waits or the host work have changed, so the next search comes
 * sooner. Host work that is next to nothing beside the wait counts as the same. */
static void notice_new_rhythm(struct ll_guard *guard)
{
    struct ll_cycle then = guard->judged, now = guard->usual;
    int64_t trifle = then.waited / TRIFLE;
    if (!then.waited || (ratio_of(then.waited, now.waited) < KIND_FACTOR &&
                         ratio_of(then.worked + trifle, now.worked + trifle) < RHYTHM_FACTOR))
        return;
    guard->judged = (struct ll_cycle){0};
    guard->rest /= NEW_RHYTHM_HASTE;
    guard->sleepy_cycles = 0;
}

/* A break between two bursts of waits is no part of their rhythm, and would drown it in noise. */
static bool is_pause(struct ll_guard *guard, struct ll_cycle cycle)
{
    int64_t lately = ll_max(guard->last_worked[0], guard->last_worked[1]);
    guard->last_worked[1] = guard->last_worked[0];
    guard->last_worked[0] = cycle.worked;
    return cycle.worked > WAITS_IN_A_PAUSE * cycle.waited &&
           cycle.worked > WORKS_IN_A_PAUSE * lately;
}

/* Harm to host work cannot exceed the host work. So a search that spins waits until there has been
 * as much of that as it would cost, unless that is a trifle. Until then, long sleeps are compared
 * with naps. */
static void consider_search(struct ll_guard *guard, double budget)
{
    /* Longer waits pass for this kind at first, so those between its cycles may spin as well. */
    int64_t dilution = ll_max(1, guard->lately.waited / ll_max(1, guard->own_lately));
    int64_t cost = PAIRS_TO_ACQUIT * dilution *
                   ll_max(guard->usual.waited * CYCLES_IN_STRETCH, SHORTEST_STRETCH);
    bool may_matter =
        (double)guard->lately.worked * MOST_OF_WORK_LOST > budget * (double)guard->lately.waited;
    if ((may_matter && (guard->exposed >= cost || cost <= TRIFLING_SEARCH)) ||
        guard->rested >= ll_max(REST_WITHOUT_HOST_WORK, cost * REST_FACTOR)) {
        guard->exposed = 0;
        guard->control = capped(0);
        start_trial(guard, unlimited);
    } else if (may_matter && !guard->judged.waited && guard->verdict.cap == LL_FOREVER) {
        guard->control = naps;
        start_trial(guard, unlimited);
    }
}

void ll_guard_observe(struct ll_guard *guard, struct ll_cycle cycle, double budget, int64_t now)
{
    if (is_pause(guard, cycle))
        return;
    average(&guard->usual.waited, cycle.waited);
    average(&guard->usual.worked, cycle.worked);
    int64_t besides =
        guard->heard_at ? ll_min(now - guard->heard_at - cycle.worked, WIDEST_SPACING) : 0;
    guard->lately.waited += ll_max(cycle.waited, besides) - guard->lately.waited / CYCLES_FOR_SHARE;
    guard->own_lately += cycle.waited - guard->own_lately / CYCLES_FOR_SHARE;
    guard->lately.worked += cycle.worked - guard->lately.worked / CYCLES_FOR_SHARE;
    guard->heard_at = now;
    if (guard->searching) {
        observe_trial(guard, cycle, budget);
        return;
    }
    guard->rested += cycle.waited + cycle.worked;
    guard->sleepy_cycles++;
    guard->exposed += cycle.worked;
    notice_new_rhythm(guard);
    if (guard->sleepy_cycles >= CYCLES_BEFORE_SEARCH && guard->rested >= guard->rest)
        consider_search(guard, budget);
}
