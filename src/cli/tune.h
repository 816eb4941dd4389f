/* What `lull tune` prints. */
#ifndef LULL_CLI_TUNE_H
#define LULL_CLI_TUNE_H

#include "spec/results.h"

struct tune_report {
    struct results results;
    const char *checked; /* what outputs were compared with; NULL if nothing */
    bool live;           /* standard error is a terminal, so one line is redrawn */
    bool drawn;
    int64_t next_line;
};

/* On standard error, after each evaluation, and once at the end. */
void tune_print_progress(struct tune_report *report, const struct lull_tuning *tuning);
void tune_end_progress(struct tune_report *report);

/* The first failure of each kind, on standard error. */
void tune_print_failures(const struct results *results);

/* These need a best trial, and return the exit status. */
int tune_print_text(const struct tune_report *report);
int tune_print_json(const struct tune_report *report);

#endif
