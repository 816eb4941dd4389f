/* The progress and the result of `lull tune`. */
#include "cmd/tune/print.h"

#include "base/clock.h"
#include "base/store.h"
#include "cmd/common/cli.h"
#include "cmd/common/json.h"
#include "cmd/common/progress.h"
#include "lib/tune/tuning.h"

#include <inttypes.h>
#include <math.h>

struct tally {
    struct lull_tuning_info info;
    size_t counts[LULL_WRONG_OUTPUT + 1];
    const struct lull_tune_trial *firsts[LULL_WRONG_OUTPUT + 1];
};

static struct tally tally_of(const struct lull_tuning *tuning)
{
    struct tally tally = {.info.size = sizeof tally.info};
    lull_tuning_describe(tuning, &tally.info);
    const struct lull_tune_trial *trial;
    for (size_t i = 0; (trial = lull_tuning_trial(tuning, i)); i++)
        if (!tally.counts[trial->outcome]++)
            tally.firsts[trial->outcome] = trial;
    return tally;
}

void tune_print_progress(const struct lull_tuning *tuning)
{
    struct tally tally = tally_of(tuning);
    const struct lull_tune_trial *best = lull_tuning_best(tuning);
    char leader[32] = "";
    if (best)
        snprintf(leader, sizeof leader, ", best %.4g ms", best->time_ms);
    cli_progress_show("evaluation %zu of at most %zu, %zu failed%s", (size_t)tally.info.evaluations,
                      (size_t)tally.info.limit,
                      (size_t)tally.info.evaluations - tally.counts[LULL_MEASURED], leader);
}

void tune_print_failures(const struct results *results)
{
    struct tally tally = tally_of(results->tuning);
    struct arena arena = {0};
    for (int outcome = LULL_MEASURED + 1; outcome <= LULL_WRONG_OUTPUT; outcome++)
        if (tally.counts[outcome])
            fprintf(stderr, "lull: %zu %s, first %s: %s\n", tally.counts[outcome],
                    outcome_names[outcome].words,
                    point_text(results->problem, tally.firsts[outcome]->point, &arena),
                    tally.firsts[outcome]->reason);
    if (tally.counts[LULL_WRONG_OUTPUT] > tally.counts[LULL_MEASURED])
        fputs("lull: most outputs differ from the reference; check that it is itself right\n",
              stderr);
    arena_free(&arena);
}

void tune_print_losses(const struct lull_tuning *tuning)
{
    if (tuning->outdated)
        cli_error(0, "the stored best no longer held, so its %" PRIu64 " trials were dropped",
                  tuning->outdated);
    if (tuning->unstored.status && !ll_store_is_off())
        cli_error(0, "the trials were not stored, so a later search starts anew: %s",
                  tuning->unstored.message);
}

/* An estimate rests on a few thousand points, so further digits would be noise. */
static double two_digits(double count)
{
    double unit = pow(10, fmax(0, floor(log10(count)) - 1));
    return round(count / unit) * unit;
}

int tune_print_text(const struct tune_report *report)
{
    const struct results *results = &report->results;
    const struct lull_tune_trial *best = lull_tuning_best(results->tuning);
    struct tally tally = tally_of(results->tuning);
    struct arena arena = {0};
    printf("Best:     %s\n", point_text(results->problem, best->point, &arena));
    printf("Time:     %.6g ms", trial_ms(best));
    if (results->machine)
        printf(" on %s", results->machine);
    printf("\nSearch:   %zu evaluations among ", (size_t)tally.info.evaluations);
    if (results->tuning->points_estimated)
        printf("an estimated %.0f", two_digits(tally.info.points));
    else
        printf("%.0f", tally.info.points);
    printf(" points, %zu failed", (size_t)tally.info.evaluations - tally.counts[LULL_MEASURED]);
    if (tally.info.rechecked)
        printf("; stored, and the best still holds (--fresh searches again)");
    else if (tally.info.restored)
        printf("; resumed after %zu", (size_t)tally.info.restored);
    if (results->machine)
        printf("\nChecked:  %s%s", report->checked ? "against " : "no output",
               report->checked ? report->checked : "");
    putchar('\n');
    arena_free(&arena);
    return 0;
}

int tune_print_json(const struct tune_report *report)
{
    const struct results *results = &report->results;
    const struct lull_tune_trial *best = lull_tuning_best(results->tuning);
    struct tally tally = tally_of(results->tuning);
    json_t *failures = json_object();
    for (int outcome = LULL_MEASURED + 1; outcome <= LULL_WRONG_OUTPUT; outcome++)
        json_object_set_new(failures, outcome_names[outcome].t4,
                            json_integer((json_int_t)tally.counts[outcome]));
    return cli_json_print(
        json_pack("{si sI s{so sf} so sI sb sI sb so? so? sf}", "format", 1, "evaluations",
                  (json_int_t)tally.info.evaluations, "best", "parameters",
                  point_json(results->problem, best->point), "time_ms", trial_ms(best), "failures",
                  failures, "points", (json_int_t)tally.info.points, "points_estimated",
                  (int)results->tuning->points_estimated, "restored",
                  (json_int_t)tally.info.restored, "rechecked", (int)tally.info.rechecked, "device",
                  results->machine ? ll_json_text(results->machine) : NULL, "checked_against",
                  report->checked ? ll_json_text(report->checked) : NULL, "search_s",
                  ll_seconds(tally.info.search_ns)));
}
