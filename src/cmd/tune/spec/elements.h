/* Arrays of T1's element types: filling them, and comparing them. */
#ifndef LULL_CMD_TUNE_SPEC_ELEMENTS_H
#define LULL_CMD_TUNE_SPEC_ELEMENTS_H

#include "cmd/tune/spec/value.h"

#include <stddef.h>

/* A vector type such as float4 counts as that many numbers. */
struct element_type {
    enum { ELEMENT_BOOL, ELEMENT_SIGNED, ELEMENT_UNSIGNED, ELEMENT_REAL } kind;
    size_t bytes, lanes;
};

bool element_type_named(const char *name, struct element_type *type);

/* Returns false if the type cannot hold the value. */
bool element_store(struct element_type type, void *array, size_t index, struct value value);

enum validation {
    VALIDATE_SUM,      /* the differences together are within the threshold */
    VALIDATE_EACH,     /* each is */
    VALIDATE_RELATIVE, /* each is, as a share of the expected number */
    VALIDATE_SCALED,   /* each is, as a share of the expected number plus their mean size */
};

/* Integers must be equal. Returns 0, or -EINVAL with a message that shows a difference. */
int elements_compare(struct element_type type, const void *found, const void *expected,
                     size_t count, enum validation validation, double threshold);

#endif
