/* What measures a spec's points: a kernel in a worker process, or a command. */
#ifndef LULL_CMD_TUNE_SPEC_RUNNER_H
#define LULL_CMD_TUNE_SPEC_RUNNER_H

#include "cmd/tune/spec/spec.h"

struct runner {
    /* The caller sets these, and clears the rest. */
    const char *device; /* instead of the spec's; may be NULL */
    int64_t timeout;    /* for one run; 0 for the usual */

    void *context;
    /* These are set even if opening failed. */
    int (*start)(struct runner *runner);
    int (*measure)(void *context, const double *point, struct lull_sample *sample);
    void (*close)(void *context);

    /* Known after `start`. */
    const char *machine; /* the device and its driver, or the host */
    /* Against a point: the first that works gives the right output. */
    enum { CHECK_NOTHING, CHECK_AGAINST_SPEC, CHECK_AGAINST_POINT } check;
};

/* These only read the spec, so their errors are the spec's. */
int runner_open_kernel(struct spec *spec, struct runner *runner);
int runner_open_command(struct spec *spec, struct runner *runner);

#endif
