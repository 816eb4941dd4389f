/* lull_tune(): recheck what is stored, search within the budget, then race. */
#include "base/clock.h"
#include "base/sized.h"
#include "lib/tune/search.h"
#include "lib/tune/tuning.h"

#include <lull/cache.h>
#include <math.h>
#include <stdlib.h>

enum {
    USUAL_EVALUATIONS = 200,
    USUAL_SAMPLES = 7,
    SAVING_COST = 50, /* the journal takes at most one part in this many of the time */
};
/* A stored time holds while a new one is within this factor of it. */
#define DRIFT 1.5

/* Whether more samples could no longer make this point the best. One sample may be an outlier, so
 * it takes a wide margin. */
static bool is_hopeless(const struct lull_tuning *tuning, const struct ll_evidence *evidence)
{
    size_t count = evidence->sample_count;
    double margin = count == 1 ? 3 : count == 2 ? 1.5 : 1.2;
    return tuning->best && count &&
           ll_quantile(evidence->samples_ms, count, 0) > margin * tuning->best->shown.time_ms;
}

static int evaluate(struct lull_tuning *tuning, const double *point)
{
    struct ll_evidence evidence = {.outcome = LULL_MEASURED};
    while (evidence.outcome == LULL_MEASURED && evidence.sample_count < tuning->options.samples &&
           !is_hopeless(tuning, &evidence)) {
        double *ms = &evidence.samples_ms[evidence.sample_count];
        int status = ll_tuning_sample(tuning, point, &evidence, ms);
        if (status)
            return status;
        evidence.sample_count += *ms > 0;
    }
    return ll_tuning_add(tuning, point, &evidence);
}

/* Keeps the stored trials only if their best still works and takes about as long. */
static int recheck(struct lull_tuning *tuning)
{
    struct ll_evidence evidence = {.outcome = LULL_MEASURED};
    const struct lull_tune_trial *best = lull_tuning_best(tuning);
    for (size_t i = 0; best && evidence.outcome == LULL_MEASURED && i < tuning->options.samples;
         i++) {
        double ms, raced = best->race_ms > 0 ? best->race_ms : best->time_ms;
        int status = ll_tuning_sample(tuning, best->point, &evidence, &ms);
        if (status ||
            (ms < fmax(raced, best->time_ms) * DRIFT && ms > fmin(raced, best->time_ms) / DRIFT))
            return status;
    }
    tuning->outdated = best ? tuning->info.evaluations : 0;
    ll_tuning_clear(tuning);
    return 0;
}

static int tell(const struct lull_tuning *tuning, struct ll_search *search, size_t index)
{
    const struct lull_tune_trial *trial = lull_tuning_trial(tuning, index);
    uint16_t places[LULL_TUNE_MAX_PARAMETERS];
    ll_space_places(tuning->space, trial->point, places);
    return ll_search_tell(search, places,
                          trial->outcome == LULL_MEASURED ? trial->time_ms : INFINITY);
}

/* Returns as ll_search_ask() does. */
static int choose(struct lull_tuning *tuning, struct ll_search *search, double *point)
{
    const struct lull_space *space = tuning->space;
    const double *first = tuning->info.evaluations ? NULL : tuning->options.first;
    uint16_t places[LULL_TUNE_MAX_PARAMETERS];
    int64_t start = ll_now();
    int found = first && ll_space_places(space, first, places) && ll_space_allows(space, places)
                    ? 1
                    : ll_search_ask(search, places);
    if (found > 0)
        ll_space_values(space, places, point);
    tuning->info.search_ns += ll_now() - start;
    return found;
}

static bool has_budget(const struct lull_tuning *tuning)
{
    int64_t duration = tuning->options.duration_ns;
    return tuning->info.evaluations < tuning->info.limit &&
           (!duration || tuning->spent_ns < duration);
}

static int explore(struct lull_tuning *tuning, struct ll_search *search)
{
    int status = 0;
    for (size_t i = 0; !status && i < tuning->info.evaluations; i++)
        status = tell(tuning, search, i);
    int64_t start = ll_now() - tuning->spent_ns, next_save = 0;
    while (!status && has_budget(tuning)) {
        double point[LULL_TUNE_MAX_PARAMETERS];
        int found = choose(tuning, search, point);
        if (found <= 0)
            return found;
        status = evaluate(tuning, point);
        if (status)
            return status;
        int64_t now = ll_now();
        tuning->spent_ns = now - start;
        if (now >= next_save) {
            ll_journal_save(tuning);
            next_save = now + SAVING_COST * (ll_now() - now);
        }
        if (tuning->options.progress)
            tuning->options.progress(tuning->options.context, tuning);
        status = tell(tuning, search, tuning->info.evaluations - 1);
    }
    return status;
}

static uint64_t limit_of(const struct lull_tune_options *options, double points)
{
    bool limited = options->evaluations || options->share > 0 || options->duration_ns;
    double limit = fmin(ceil(points), limited ? LULL_TUNE_MAX_EVALUATIONS : USUAL_EVALUATIONS);
    if (options->evaluations)
        limit = fmin(limit, (double)options->evaluations);
    if (options->share > 0)
        limit = fmin(limit, fmax(1, round(options->share * points)));
    return (uint64_t)limit;
}

static int run(struct lull_tuning *tuning, struct ll_search *search)
{
    tuning->info.limit = limit_of(&tuning->options, tuning->info.points);
    if (!(tuning->options.flags & LULL_TUNE_FRESH))
        ll_journal_load(tuning);
    int status = recheck(tuning);
    tuning->info.restored = tuning->info.evaluations;
    tuning->info.rechecked = !status && tuning->raced && !has_budget(tuning);
    if (status || tuning->info.rechecked)
        return status;
    status = explore(tuning, search);
    if (!status && tuning->options.flags & LULL_TUNE_EXACT)
        tuning->raced = tuning->best;
    else if (!status)
        status = ll_race(tuning);

    /* A cache that cannot be written must not hide why the search ended. */
    struct ll_kept ending = {0};
    ll_keep(&ending, status);
    ll_journal_save(tuning);
    if (status)
        return ll_kept_status(&ending);
    if (!tuning->best)
        return ll_fail(ENOENT, "none of the %llu points that were tried worked",
                       (unsigned long long)tuning->info.evaluations);
    return 0;
}

static int read_options(struct lull_tune_options *options, const struct lull_tune_options *given)
{
    int status = ll_sized_read(options, sizeof *options, given, "lull_tune_options");
    if (status)
        return status;
    if (!options->measure)
        return ll_fail(EINVAL, "set lull_tune_options.measure");
    if (options->evaluations > LULL_TUNE_MAX_EVALUATIONS ||
        options->samples > LULL_TUNE_MAX_SAMPLES)
        return ll_fail(EINVAL, "a search makes at most %d evaluations of %d samples",
                       LULL_TUNE_MAX_EVALUATIONS, LULL_TUNE_MAX_SAMPLES);
    if (options->duration_ns < 0 || !(options->share >= 0 && options->share <= 1))
        return ll_fail(EINVAL, "the duration must not be negative, and the share is from 0 to 1");
    if (options->key && strlen(options->key) >= LULL_CACHE_MAX_PROBLEM)
        return ll_fail(EINVAL, "the key must be under %d bytes", LULL_CACHE_MAX_PROBLEM);
    if (options->flags & LULL_TUNE_EXACT)
        options->samples = 1;
    options->samples = options->samples ? options->samples : USUAL_SAMPLES;
    return 0;
}

int lull_tune(const struct lull_space *space, const struct lull_tune_options *options,
              struct lull_tuning **result)
{
    struct lull_tuning *tuning = *result = calloc(1, sizeof *tuning);
    if (tuning)
        tuning->trials = calloc(LULL_TUNE_MAX_EVALUATIONS, sizeof(struct ll_trial *));
    if (!tuning || !tuning->trials)
        return ll_fail(ENOMEM, "no memory for a search");
    tuning->space = space;
    int status = read_options(&tuning->options, options);
    if (status)
        return status;
    struct ll_search *search;
    struct ll_space_size size = {0};
    int64_t start = ll_now();
    status = ll_search_create(space, tuning->options.seed, &search, &size);
    tuning->info.points = size.points;
    tuning->points_estimated = size.estimated;
    tuning->info.search_ns = ll_now() - start;
    status = status ? status : run(tuning, search);
    ll_search_destroy(search);
    return status;
}
