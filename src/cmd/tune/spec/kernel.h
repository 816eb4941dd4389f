/* A spec's CUDA or OpenCL kernel: its source, its arguments, and its launch at each point. */
#ifndef LULL_CMD_TUNE_SPEC_KERNEL_H
#define LULL_CMD_TUNE_SPEC_KERNEL_H

#include "cmd/tune/spec/arguments.h"

enum { MOST_DIVISORS = 8 };

/* A missing expression means 1. */
struct axis {
    const struct expression *local, *global;
    size_t divisor_count;
    const struct expression *divisors[MOST_DIVISORS];
};

/* Start from {0}. */
struct kernel {
    struct spec *spec;
    const char *name, *path;
    const char *device; /* as the spec asks for it */
    char *source;
    const char **options;
    struct axis axes[3];
    bool counts_groups; /* `global`, over the divisors, counts groups and not items */
    const struct expression *shared_bytes;
    struct arguments arguments;
};

int kernel_read(struct spec *spec, struct kernel *kernel);
void kernel_free(struct kernel *kernel);

/* Sets the launch's sizes. Returns 0 or -EINVAL. */
int kernel_shape(const struct kernel *kernel, const double *point, struct lull_launch *launch);

/* The source with the point's values defined, and the sizes of its launch. */
struct lull_source kernel_source(const struct kernel *kernel, const double *point,
                                 const struct lull_launch *launch, struct arena *arena);

#endif
