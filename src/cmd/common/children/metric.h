/* Finding the figure that a command prints. */
#ifndef LULL_CMD_COMMON_CHILDREN_METRIC_H
#define LULL_CMD_COMMON_CHILDREN_METRIC_H

#include <regex.h>
#include <stdbool.h>
#include <stddef.h>

enum { METRIC_LONGEST_PATTERN = 1000, METRIC_LONGEST_LINE = 65536, METRIC_LONGEST_MATCH = 127 };

struct metric {
    const char *pattern; /* as typed */
    regex_t regex;
};

/* A POSIX extended expression, in which \d, \s and \w also work. Returns 0 or -EINVAL. */
int metric_compile(struct metric *metric, const char *pattern);
void metric_free(struct metric *metric);

/* Follows one output stream, and remembers its last match. Start from {metric}. */
struct metric_reader {
    const struct metric *metric;
    bool found, too_long;
    char match[METRIC_LONGEST_MATCH + 1]; /* the first group, or all of the match */
    size_t used;
    char line[METRIC_LONGEST_LINE + 1];
};
void metric_feed(struct metric_reader *reader, const char *bytes, size_t size);

/* Ends both streams and takes the figure from the first that has one. Returns 0 or -EINVAL. */
int metric_value(struct metric_reader *output, struct metric_reader *errors, double *value);

#endif
