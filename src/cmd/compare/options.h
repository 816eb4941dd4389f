/* The command line of `lull compare`. */
#ifndef LULL_CMD_COMPARE_OPTIONS_H
#define LULL_CMD_COMPARE_OPTIONS_H

#include "cmd/compare/compare.h"

/* What `git bisect run` makes of an exit status. */
enum { BISECT_GOOD = 0, BISECT_BAD = 1, BISECT_SKIP = 125, BISECT_ABORT = 128 };

/* One setting is kept for the preset. */
enum { MOST_SWEEPS = COMPARE_MOST_SETTINGS - 1 };

struct compare_request {
    struct comparison comparison;
    struct metric metric;
    char *sweeps[MOST_SWEEPS];
    int sweep_count;
    const char *pattern, *out, *markdown;
    bool preset, explain, json, quiet;
};

/* `request` must start as zeros. Exits on all that can be refused before the first run. */
void cli_compare_parse(struct compare_request *request, char **args);

#endif
