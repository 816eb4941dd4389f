/* The final race. The fastest of many noisy times is partly the luckiest, and the machine drifts
 * during a search, so the leaders are timed again in turns and only these new times count. */
#include "lib/tune/tuning.h"

#include <math.h>

enum { MOST_RUNNERS = 5, ROUNDS_BEFORE_DROPPING = 4 };
#define WITHIN_REACH 1.25

struct runner {
    struct ll_trial *trial;
    bool out;
    size_t count;
    double ms[2 * LULL_TUNE_MAX_SAMPLES];
};

struct field {
    size_t count;
    struct runner runners[MOST_RUNNERS];
};

static struct ll_trial *fastest_outside(const struct lull_tuning *tuning, const struct field *field)
{
    struct ll_trial *fastest = NULL;
    for (size_t i = 0; i < tuning->info.evaluations; i++) {
        struct ll_trial *trial = tuning->trials[i];
        bool eligible = trial->shown.outcome == LULL_MEASURED;
        for (size_t k = 0; k < field->count; k++)
            eligible &= field->runners[k].trial != trial;
        if (eligible && (!fastest || trial->shown.time_ms < fastest->shown.time_ms))
            fastest = trial;
    }
    return fastest;
}

/* The runner-up always takes part, in case the leader's time was a fluke. */
static void line_up(const struct lull_tuning *tuning, struct field *field)
{
    *field = (struct field){0};
    for (struct ll_trial *next;
         field->count < MOST_RUNNERS && (next = fastest_outside(tuning, field));) {
        if (field->count >= 2 &&
            next->shown.time_ms > WITHIN_REACH * field->runners[1].trial->shown.time_ms)
            break;
        field->runners[field->count++].trial = next;
    }
}

static double quantile(const struct runner *runner, double share)
{
    return ll_quantile(runner->ms, runner->count, share);
}

/* Drops those whose faster quarter is behind another's slower quarter. Returns how many stay. */
static size_t drop_stragglers(struct field *field)
{
    double bar = INFINITY;
    size_t left = 0;
    for (size_t i = 0; i < field->count; i++)
        if (!field->runners[i].out)
            bar = fmin(bar, quantile(&field->runners[i], .75));
    for (size_t i = 0; i < field->count; i++) {
        struct runner *runner = &field->runners[i];
        runner->out = runner->out || quantile(runner, .25) > bar;
        left += !runner->out;
    }
    return left;
}

static int run_round(const struct lull_tuning *tuning, struct field *field, size_t round)
{
    for (size_t i = 0; i < field->count; i++) {
        struct runner *runner = &field->runners[(i + round) % field->count];
        if (runner->out)
            continue;
        struct ll_trial *trial = runner->trial;
        int status =
            ll_tuning_sample(tuning, trial->point, &trial->evidence, &runner->ms[runner->count]);
        if (status)
            return status;
        runner->out = trial->evidence.outcome != LULL_MEASURED;
        if (!runner->out) {
            runner->count++;
            trial->evidence.race_ms = quantile(runner, .5);
        }
        ll_trial_publish(trial);
    }
    return 0;
}

/* NULL if all that stayed in have failed. */
static struct ll_trial *winner_of(const struct field *field)
{
    struct ll_trial *winner = NULL;
    for (size_t i = 0; i < field->count; i++) {
        const struct runner *runner = &field->runners[i];
        if (!runner->out && (!winner || runner->trial->shown.race_ms < winner->shown.race_ms))
            winner = runner->trial;
    }
    return winner;
}

int ll_race(struct lull_tuning *tuning)
{
    for (size_t i = 0; i < tuning->info.evaluations; i++)
        tuning->trials[i]->shown.race_ms = tuning->trials[i]->evidence.race_ms = 0;
    struct field field;
    int status = 0;
    do {
        line_up(tuning, &field);
        for (size_t round = 1; !status && round <= 2 * tuning->options.samples; round++) {
            status = run_round(tuning, &field, round);
            if (!status && round >= ROUNDS_BEFORE_DROPPING && drop_stragglers(&field) < 2)
                break;
        }
        tuning->best = status ? fastest_outside(tuning, &(struct field){0}) : winner_of(&field);
    } while (!status && !tuning->best && field.count);
    tuning->raced = !status && tuning->best;
    return status;
}
