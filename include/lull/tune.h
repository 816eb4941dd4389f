/* Lull's tuner: finds the parameter values under which something runs fastest. It knows nothing of
 * what it times: the caller describes a space and measures the points that it is asked for.
 *
 * A point is one value for each parameter, in the order in which they were added.
 *
 * Callbacks run on the thread that called lull_tune(). A search does not change its space, so
 * several may share one at once if its constraint allows that. The destroy functions accept NULL.
 */
#ifndef LULL_TUNE_H
#define LULL_TUNE_H

#include <lull/lull.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    LULL_TUNE_MAX_PARAMETERS = 64,
    LULL_TUNE_MAX_VALUES = 65535, /* of one parameter */
    LULL_TUNE_MAX_EVALUATIONS = 65536,
    LULL_TUNE_MAX_SAMPLES = 32,
};

struct lull_space;
struct lull_tuning;

enum lull_parameter_kind {
    LULL_NUMBERS, /* amounts: near values may behave alike */
    LULL_LABELS,  /* the values only tell choices apart */
};

LULL_API int lull_space_create(struct lull_space **space);
LULL_API void lull_space_destroy(struct lull_space *space);

/* The values are copied. Their order does not matter, and repeats are dropped.
 * Returns -EINVAL unless they are finite and within the limit; -E2BIG for a parameter too many. */
LULL_API int lull_space_add_parameter(struct lull_space *space, enum lull_parameter_kind kind,
                                      const double *values, size_t count);

/* Keeps the search to the points for which `allowed` is not 0. It may be called millions of times,
 * and must answer alike each time. `context` must last as long as the space is searched. */
LULL_API void lull_space_constrain(struct lull_space *space,
                                   int (*allowed)(void *context, const double *point),
                                   void *context);

/* Once points are listed, the space holds those alone. Add all parameters first.
 * Returns -EINVAL if a value is not among its parameter's. */
LULL_API int lull_space_add_point(struct lull_space *space, const double *point);

enum lull_outcome {
    LULL_MEASURED,
    LULL_FAILED_TO_BUILD,
    LULL_FAILED_TO_RUN, /* it was refused, or it crashed */
    LULL_TIMED_OUT,
    LULL_WRONG_OUTPUT,
};

/* One run of one point. The tuner clears it, and the caller's function fills it in. */
struct lull_sample {
    size_t size;
    uint32_t outcome; /* an enum lull_outcome */
    double time_ms;   /* above 0, if measured */
    char reason[160]; /* for a failure */
};

/* All that is known of one point. The tuner owns it; later releases may add fields at its end. */
struct lull_tune_trial {
    size_t size;
    const double *point;
    uint32_t outcome; /* an enum lull_outcome */
    uint32_t sample_count;
    const double *samples_ms; /* from the search */
    double time_ms;           /* their median; 0 after a failure */
    double race_ms;           /* the median in the final race; 0 if it took no part */
    const char *reason;       /* for a failure; else empty */
};

enum lull_tune_flags {
    LULL_TUNE_EXACT = 1, /* times have no noise: one sample a point, and no race */
    LULL_TUNE_FRESH = 2, /* do not use what is stored under the key, but replace it */
};

/* The search ends at the first limit that it meets, or when no point is left. With no limit it
 * makes 200 evaluations. An evaluation is one point, whether it fails or not. */
struct lull_tune_options {
    size_t size; /* sizeof(struct lull_tune_options) */

    /* Runs `point` once. A point's samples are asked for in a row, except in the race. Returns 0,
     * also when the point failed; a negative errno ends the search and is passed on. */
    int (*measure)(void *context, const double *point, struct lull_sample *sample);
    /* Called after each evaluation; may be NULL. */
    void (*progress)(void *context, const struct lull_tuning *tuning);
    void *context;

    uint64_t evaluations; /* a limit, or 0 */
    double share;         /* a limit as a share of the allowed points, or 0 */
    int64_t duration_ns;  /* a limit, or 0; the race comes on top */
    uint64_t seed;
    const double *first; /* a point to try before all others, if allowed; may be NULL */
    uint32_t samples;    /* of a promising point; 0 means 7 */
    uint32_t flags;      /* enum lull_tune_flags */

    /* Names all that the times depend on: device, driver, kernel, problem and constraints. With a
     * key, an interrupted search resumes and a finished one is only rechecked. If its best no
     * longer holds, or the cache of <lull/cache.h> cannot be used, it starts anew. May be NULL. */
    const char *key;
};

/* Searches the space. Unless `*tuning` is NULL it holds the trials so far, even after an error, and
 * the caller destroys it. Returns -ENOENT if no point is allowed, or none worked; -EINVAL for bad
 * options; -E2BIG from 2^62 combinations on. The result does not need the space. */
LULL_API int lull_tune(const struct lull_space *space, const struct lull_tune_options *options,
                       struct lull_tuning **tuning);
LULL_API void lull_tuning_destroy(struct lull_tuning *tuning);

/* The trials in the order of their evaluation; NULL past the last. During a search, a trial is
 * valid until the progress function returns; afterwards, until the tuning is destroyed. */
LULL_API const struct lull_tune_trial *lull_tuning_trial(const struct lull_tuning *tuning,
                                                         size_t index);

/* The winner of the race, or before that the fastest; NULL if nothing has worked. */
LULL_API const struct lull_tune_trial *lull_tuning_best(const struct lull_tuning *tuning);

struct lull_tuning_info {
    size_t size; /* set to sizeof(struct lull_tuning_info) before the call */
    uint64_t evaluations;
    uint64_t limit;     /* on evaluations */
    uint64_t restored;  /* of the evaluations, those that an earlier run made */
    uint32_t rechecked; /* an earlier run's winner still held, so there was no search */
    double points;      /* that are allowed; an estimate in a large constrained space */
    int64_t search_ns;  /* spent in choosing points */
};
LULL_API int lull_tuning_describe(const struct lull_tuning *tuning, struct lull_tuning_info *info);

#ifdef __cplusplus
}
#endif

#endif
