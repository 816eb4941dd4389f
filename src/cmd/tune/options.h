/* The command line of `lull tune`. */
#ifndef LULL_CMD_TUNE_OPTIONS_H
#define LULL_CMD_TUNE_OPTIONS_H

#include <lull/tune.h>
#include <stdbool.h>

/* What was not given is zero. */
struct tune_request {
    const char *input, *t4, *html, *device, *parameters;
    int64_t timeout;
    bool replay, json, quiet;
    struct lull_tune_options options;
};

/* Exits on bad usage. */
struct tune_request cli_tune_parse(char **args);

#endif
