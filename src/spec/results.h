/* A search's results, for other tools and for people. */
#ifndef LULL_SPEC_RESULTS_H
#define LULL_SPEC_RESULTS_H

#include "spec/problem.h"

struct results {
    const struct problem *problem;
    const struct lull_tuning *tuning;
    const char *machine; /* NULL in a replay */
};

void results_write_t4(const struct results *results, FILE *out);
void results_write_html(const struct results *results, FILE *out);

#endif
