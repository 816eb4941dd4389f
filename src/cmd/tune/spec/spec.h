/* A tuning problem in the T1 format: its space and budget. The runners read the rest. */
#ifndef LULL_CMD_TUNE_SPEC_SPEC_H
#define LULL_CMD_TUNE_SPEC_SPEC_H

#include "cmd/tune/spec/field.h"
#include "cmd/tune/spec/problem.h"

enum language { LANGUAGE_CUDA, LANGUAGE_OPENCL, LANGUAGE_COMMAND };

struct condition {
    const char *path;
    const struct expression *expression;
};

struct spec_input {
    const char *path;
    const struct spec_input *next;
};

/* Start from {0}, and do not move it. */
struct spec {
    struct problem problem;
    struct reading reading;
    const char *path;
    json_t *root;
    struct field kernel; /* KernelSpecification */
    enum language language;
    const char *output_file;         /* may be NULL */
    const struct spec_input *inputs; /* the files that spec_file() has found */

    /* Expressions may use the parameters, then ProblemSize, then the index `i` of a generator. */
    const char *names[LULL_TUNE_MAX_PARAMETERS + 2];
    struct value all_values[EXPRESSION_SLOTS]; /* a parameter with several values as their list */

    size_t condition_count;
    struct condition *conditions;
    const char *condition_error; /* the first; such a point is not allowed */

    double defaults[LULL_TUNE_MAX_PARAMETERS];
    struct lull_tune_options budget;
    uint64_t identity; /* of all that decides the times; runners add what they read */
};

int spec_read(const char *path, struct spec *spec);
void spec_free(struct spec *spec);

/* Fills the slots for expressions at a point. */
void spec_bind(const struct spec *spec, const double *point, struct value slots[EXPRESSION_SLOTS]);

/* The value of an expression that is the same at all points. */
struct value spec_constant(struct spec *spec, struct field field);

/* Looks beside the spec, in the folder above, and in the current folder. */
const char *spec_file(struct spec *spec, struct field field);

/* Finds the point whose output all others must match: the defaults, or else the first that works
 * of a fixed series. `options->measure` is called on each, and `point` gets the one that worked. */
int spec_find_reference(const struct spec *spec, const struct lull_tune_options *options,
                        double *point);

#endif
