/* What `lull tune` prints. */
#ifndef LULL_CMD_TUNE_PRINT_H
#define LULL_CMD_TUNE_PRINT_H

#include "cmd/tune/spec/results.h"

struct tune_report {
    struct results results;
    const char *checked; /* what outputs were compared with; NULL if nothing */
};

void tune_print_progress(const struct lull_tuning *tuning);

/* The first failure of each kind, on standard error. */
void tune_print_failures(const struct results *results);

/* Says on standard error if stored trials were dropped, or the new ones could not be stored. */
void tune_print_losses(const struct lull_tuning *tuning);

/* These need a best trial, and return the exit status. */
int tune_print_text(const struct tune_report *report);
int tune_print_json(const struct tune_report *report);

#endif
