/* Running a command once, and measuring it. */
#ifndef LULL_CMD_COMMON_CHILDREN_SAMPLE_H
#define LULL_CMD_COMMON_CHILDREN_SAMPLE_H

#include "cmd/common/children/metric.h"

#include <stdint.h>

struct sample {
    double value; /* the metric, or else the wall time */
    double wall_s, user_s, system_s;
    char result[METRIC_LONGEST_MATCH + 1]; /* its last match on standard output, or empty */
};

struct sample_request {
    char *const *command; /* its first word is a path */
    char *const *environment;
    const struct metric *metric; /* may be NULL */
    int64_t timeout;
    const struct metric *result; /* finds text that is not a figure; may be NULL */
};

/* Samples are taken between these two. Meanwhile a signal to end this process is held back, and
 * interrupts a run instead: the terminal's signals miss the command, which has its own process
 * group so that a hang can be ended whole. The first returns 0 or a negative errno. */
int sample_begin(void);
void sample_end(void);

/* Returns 0; -EINTR if this process was told to end; -ETIMEDOUT; or another negative errno. The
 * message reads on from the command's name. The command's process group is gone afterwards. */
int sample_take(const struct sample_request *request, struct sample *sample);

/* The signal behind the last -EINTR, or 0. */
int sample_interruption(void);

#endif
