/* One timed call of a benchmark's work. */
#include "lib/verify/trial.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct lull_trial {
    uint64_t places[LULL_MAX_ANSWERS];
    size_t count;
    _Atomic uint64_t found; /* a bit for each place */
    _Atomic uint64_t computed;
    _Atomic uint64_t stray;
    atomic_bool has_stray, has_computed;
};

/* The index of the first planted place that is not below `place`. */
static size_t position(const struct lull_trial *trial, uint64_t place)
{
    size_t at = 0;
    while (at < trial->count && trial->places[at] < place)
        at++;
    return at;
}

void lull_trial_found(struct lull_trial *trial, uint64_t place)
{
    size_t at = position(trial, place);
    if (at < trial->count && trial->places[at] == place) {
        trial->found |= UINT64_C(1) << at;
    } else {
        trial->stray = place;
        trial->has_stray = true;
    }
}

void lull_trial_computed(struct lull_trial *trial, uint64_t items)
{
    trial->computed += items;
    trial->has_computed = true;
}

static void add_place(struct lull_trial *trial, uint64_t place)
{
    size_t at = position(trial, place);
    if (at < trial->count && trial->places[at] == place)
        return;
    memmove(trial->places + at + 1, trial->places + at, (trial->count++ - at) * sizeof place);
    trial->places[at] = place;
}

static void choose_places(struct lull_trial *trial, const struct lull_benchmark *benchmark,
                          unsigned ends, uint64_t *random)
{
    if (ends & LL_FIRST_ITEM)
        add_place(trial, 0);
    if (ends & LL_LAST_ITEM)
        add_place(trial, benchmark->items - 1);
    while (trial->count < benchmark->answers && trial->count < benchmark->items) {
        ++*random;
        add_place(trial, ll_hash(ll_hash(*random, 0), 0) % benchmark->items);
    }
}

static int judge(const struct lull_trial *trial, uint64_t items)
{
    for (size_t i = 0; i < trial->count; i++) {
        uint64_t place = trial->places[i];
        const char *end = place == items - 1 ? ", the last" : place ? "" : ", the first";
        if (!(trial->found >> i & 1))
            return ll_fail(EBADMSG,
                           "the work missed the answer at item %" PRIu64 " of %" PRIu64
                           "%s: it does not do all that it counts",
                           place, items, end);
    }
    if (trial->has_stray)
        return ll_fail(EBADMSG, "the work found an answer at item %" PRIu64 ", where none was",
                       trial->stray);
    if (trial->has_computed && trial->computed < items)
        return ll_fail(EBADMSG, "the work computed %" PRIu64 " items, but counts %" PRIu64,
                       trial->computed, items);
    return 0;
}

/* A callback that failed in a call of Lull's has left its reason, such as a driver's. */
static int callback_failed(const char *name, int status)
{
    return ll_fail(abs(status), "the benchmark's %s function failed: %s", name,
                   *lull_error() ? lull_error() : strerror(abs(status)));
}

int ll_trial_run(const struct lull_benchmark *benchmark, unsigned ends, uint64_t *random,
                 struct ll_trial_outcome *outcome)
{
    struct lull_trial trial = {.count = 0};
    choose_places(&trial, benchmark, ends, random);
    ll_clear_error();
    int status = benchmark->plant(benchmark->context, trial.places, trial.count);
    if (status)
        return callback_failed("plant", status);
    ll_clear_error();
    int64_t start = ll_now();
    status = benchmark->work(benchmark->context, &trial);
    outcome->ns = ll_max(ll_now() - start, 1);
    if (status)
        return callback_failed("work", status);
    outcome->padding = trial.computed > benchmark->items ? trial.computed - benchmark->items : 0;
    outcome->answers = trial.count;
    return judge(&trial, benchmark->items);
}
