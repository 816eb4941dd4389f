/* A kernel's arguments, with their contents on the host and the output that is expected. */
#ifndef LULL_CMD_TUNE_SPEC_ARGUMENTS_H
#define LULL_CMD_TUNE_SPEC_ARGUMENTS_H

#include "cmd/tune/spec/elements.h"
#include "cmd/tune/spec/spec.h"

#include <lull/device.h>

enum memory { MEMORY_SCALAR, MEMORY_VECTOR, MEMORY_LOCAL, MEMORY_SYMBOL };

struct argument {
    const char *name;
    enum memory memory;
    bool is_symbol; /* it is copied to the CUDA variable of its name */
    bool is_output;
    bool is_read; /* by the kernel */
    struct element_type type;
    size_t count, bytes; /* `count` is of numbers, not of vectors */
    void *data;

    void *expected; /* NULL if it is not checked; shared with child processes */
    enum validation validation;
    double threshold;
};

struct arguments {
    size_t count;
    struct argument items[LULL_MAX_ARGUMENTS];
    bool has_reference; /* the spec gives `expected`; else a run must fill it */
    bool has_output;
};

/* Errors go to the spec's reading. */
void arguments_read(struct spec *spec, struct arguments *arguments);
void arguments_free(struct arguments *arguments);

#endif
