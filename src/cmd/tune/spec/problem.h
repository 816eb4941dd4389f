/* What `lull tune` works on, from a spec or from a recorded space: named parameters. */
#ifndef LULL_CMD_TUNE_SPEC_PROBLEM_H
#define LULL_CMD_TUNE_SPEC_PROBLEM_H

#include "cmd/tune/spec/value.h"

#include <jansson.h>
#include <lull/tune.h>

enum parameter_type { PARAMETER_INTEGER, PARAMETER_REAL, PARAMETER_BOOL, PARAMETER_TEXT };

struct parameter {
    const char *name;
    enum parameter_type type;
    const char **labels; /* of a text parameter, whose values in a point are indexes here */
};

struct problem {
    struct arena arena; /* holds all that hangs from here */
    const char *title;
    size_t width;
    struct parameter parameters[LULL_TUNE_MAX_PARAMETERS];
    struct lull_space *space;
};

void problem_free(struct problem *problem);

/* The parameter's index, or -1. */
int problem_find(const struct problem *problem, const char *name, size_t length);

struct value parameter_value(const struct parameter *parameter, double value);
const char *parameter_text(const struct parameter *parameter, double value, struct arena *arena);

/* A copy for a terminal, with '?' for each control character. */
const char *printable(const char *text, struct arena *arena);

/* "x=1 y=2", printable. */
const char *point_text(const struct problem *problem, const double *point, struct arena *arena);
json_t *point_json(const struct problem *problem, const double *point);

/* How T4 and people call an enum lull_outcome. */
struct outcome_names {
    const char *t4, *words;
};
extern const struct outcome_names outcome_names[LULL_WRONG_OUTPUT + 1];

/* The time to report: the race's, if it took part. */
static inline double trial_ms(const struct lull_tune_trial *trial)
{
    return trial->race_ms > 0 ? trial->race_ms : trial->time_ms;
}

/* Records a failure, with the first line of the reason. Returns 0, as a measure function must. */
int sample_fail(struct lull_sample *sample, enum lull_outcome outcome, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
