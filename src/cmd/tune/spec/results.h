/* A search's results, for other tools and for people. */
#ifndef LULL_CMD_TUNE_SPEC_RESULTS_H
#define LULL_CMD_TUNE_SPEC_RESULTS_H

#include "cmd/tune/spec/problem.h"

struct results {
    const struct problem *problem;
    const struct lull_tuning *tuning;
    const char *machine; /* NULL in a replay */
};

void results_write_t4(const struct results *results, FILE *out);

/* Whether new results of the problem may go to `path` unasked: nothing is there, or earlier results
 * that Lull wrote for it. */
bool results_may_replace(const struct problem *problem, const char *path);

void results_write_html(const struct results *results, FILE *out);

#endif
