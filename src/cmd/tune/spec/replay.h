/* A recorded space: a CSV file, T4 results or Kernel Tuner's cache. */
#ifndef LULL_CMD_TUNE_SPEC_REPLAY_H
#define LULL_CMD_TUNE_SPEC_REPLAY_H

#include "cmd/tune/spec/problem.h"

struct replay_point {
    double time_ms;   /* 0 if it failed */
    uint32_t outcome; /* an enum lull_outcome */
    uint32_t count;   /* of the rows that hold it */
};

/* Start from {0}; free with problem_free(). */
struct replay {
    struct problem problem;
    struct replay_point *points; /* by the space's listed points */
    const char *left_out;        /* the columns that are not parameters; may be NULL */
    const char *objective;       /* what the file's own search went by, if not time */
};

/* `parameters` is NULL, or names those of a CSV file, with commas between. */
int replay_read(const char *path, const char *parameters, struct replay *replay);

/* The measure function, whose context is the replay. */
int replay_measure(void *context, const double *point, struct lull_sample *sample);

#endif
