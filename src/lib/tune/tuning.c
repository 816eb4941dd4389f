/* The trials of one search. */
#include "lib/tune/tuning.h"

#include "base/order.h"
#include "base/sized.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

double ll_quantile(const double *values, size_t count, double share)
{
    double sorted[2 * LULL_TUNE_MAX_SAMPLES];
    memcpy(sorted, values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, ll_rising);
    double place = share * (double)(count - 1), low = sorted[(size_t)place];
    return low + (sorted[(size_t)ceil(place)] - low) * (place - floor(place));
}

void ll_trial_publish(struct ll_trial *trial)
{
    const struct ll_evidence *evidence = &trial->evidence;
    bool measured = evidence->outcome == LULL_MEASURED;
    trial->shown = (struct lull_tune_trial){
        .size = sizeof trial->shown,
        .point = trial->point,
        .outcome = evidence->outcome,
        .sample_count = evidence->sample_count,
        .samples_ms = evidence->samples_ms,
        .time_ms = measured ? ll_quantile(evidence->samples_ms, evidence->sample_count, .5) : 0,
        .race_ms = measured ? evidence->race_ms : 0,
        .reason = evidence->reason,
    };
}

int ll_tuning_add(struct lull_tuning *tuning, const double *point,
                  const struct ll_evidence *evidence)
{
    size_t bytes = tuning->space->width * sizeof *point;
    struct ll_trial *trial = malloc(sizeof *trial + bytes);
    if (!trial)
        return ll_fail(ENOMEM, "no memory for a trial");
    memcpy(trial->point, point, bytes);
    trial->evidence = *evidence;
    ll_trial_publish(trial);
    tuning->trials[tuning->info.evaluations++] = trial;
    tuning->raced = false;
    if (evidence->outcome == LULL_MEASURED &&
        (!tuning->best || trial->shown.time_ms < tuning->best->shown.time_ms))
        tuning->best = trial;
    return 0;
}

void ll_tuning_clear(struct lull_tuning *tuning)
{
    while (tuning->info.evaluations)
        free(tuning->trials[--tuning->info.evaluations]);
    tuning->best = NULL;
    tuning->raced = false;
    tuning->spent_ns = 0;
}

int ll_tuning_sample(const struct lull_tuning *tuning, const double *point,
                     struct ll_evidence *evidence, double *ms)
{
    struct lull_sample sample = {.size = sizeof sample};
    *ms = 0;
    ll_clear_error();
    int status = tuning->options.measure(tuning->options.context, point, &sample);
    if (status)
        return *lull_error()
                   ? ll_negative(-status)
                   : ll_fail(-status, "the measure function failed: %s", strerror(abs(status)));
    if (sample.outcome > LULL_WRONG_OUTPUT)
        return ll_fail(EINVAL, "the measure function gave the unknown outcome %u", sample.outcome);
    if (sample.outcome != LULL_MEASURED) {
        evidence->outcome = sample.outcome;
        snprintf(evidence->reason, sizeof evidence->reason, "%.*s", (int)sizeof sample.reason - 1,
                 sample.reason);
    } else if (sample.time_ms > 0 && isfinite(sample.time_ms)) {
        *ms = sample.time_ms;
    } else {
        evidence->outcome = LULL_FAILED_TO_RUN;
        snprintf(evidence->reason, sizeof evidence->reason, "its time is not a number above 0");
    }
    return 0;
}

void lull_tuning_destroy(struct lull_tuning *tuning)
{
    if (!tuning)
        return;
    ll_tuning_clear(tuning);
    free(tuning->trials);
    free(tuning);
}

const struct lull_tune_trial *lull_tuning_trial(const struct lull_tuning *tuning, size_t index)
{
    return index < tuning->info.evaluations ? &tuning->trials[index]->shown : NULL;
}

const struct lull_tune_trial *lull_tuning_best(const struct lull_tuning *tuning)
{
    return tuning->best ? &tuning->best->shown : NULL;
}

int lull_tuning_describe(const struct lull_tuning *tuning, struct lull_tuning_info *info)
{
    return ll_sized_write(info, &tuning->info, sizeof tuning->info, "lull_tuning_info");
}
