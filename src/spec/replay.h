/* A recorded space: a CSV file with a column for each parameter, and time_ms. */
#ifndef LULL_SPEC_REPLAY_H
#define LULL_SPEC_REPLAY_H

#include "spec/problem.h"

/* Start from {0}; free with problem_free(). */
struct replay {
    struct problem problem;
    double *times; /* by the space's listed points; 0 where one failed */
};

int replay_read(const char *path, struct replay *replay);

/* The measure function, whose context is the replay. */
int replay_measure(void *context, const double *point, struct lull_sample *sample);

#endif
