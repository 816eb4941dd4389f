/* The trials of one search, and the stages that fill them in. */
#ifndef LULL_LIB_TUNE_TUNING_H
#define LULL_LIB_TUNE_TUNING_H

#include "base/kept.h"
#include "lib/tune/space.h"

/* What was learnt about a point. The journal stores this as it is. */
struct ll_evidence {
    uint32_t outcome, sample_count;
    double race_ms;
    double samples_ms[LULL_TUNE_MAX_SAMPLES];
    char reason[160];
};

struct ll_trial {
    struct lull_tune_trial shown; /* derived from the rest by ll_trial_publish() */
    struct ll_evidence evidence;
    double point[];
};

struct lull_tuning {
    const struct lull_space *space;
    struct lull_tune_options options;
    struct lull_tuning_info info; /* `evaluations` counts the trials */
    bool points_estimated;        /* of `info.points` */
    struct ll_trial **trials;     /* room for LULL_TUNE_MAX_EVALUATIONS */
    struct ll_trial *best;
    bool raced;       /* `best` has won a race, and nothing was tried since */
    int64_t spent_ns; /* on evaluations, by earlier runs too */
    /* What became of the stored trials, for `lull tune` to say. */
    uint64_t outdated;       /* how many were dropped because their best no longer held */
    struct ll_kept unstored; /* why the last save failed */
};

/* Takes a copy of both. */
int ll_tuning_add(struct lull_tuning *tuning, const double *point,
                  const struct ll_evidence *evidence);
void ll_tuning_clear(struct lull_tuning *tuning);
void ll_trial_publish(struct ll_trial *trial);

/* Runs a point once. If it fails, `evidence` gets the outcome and the reason, and `ms` is 0. */
int ll_tuning_sample(const struct lull_tuning *tuning, const double *point,
                     struct ll_evidence *evidence, double *ms);

/* The value that `share` of at most 2 * LULL_TUNE_MAX_SAMPLES values lie under. */
double ll_quantile(const double *values, size_t count, double share);

/* Times the fastest points again, in turns, and sets `best`. */
int ll_race(struct lull_tuning *tuning);

/* The trials under the options' key. A journal that cannot be read or written is done without. */
void ll_journal_load(struct lull_tuning *tuning);
void ll_journal_save(struct lull_tuning *tuning);

#endif
