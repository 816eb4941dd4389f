/* A place in a spec, which errors name. The first error sticks, and later calls give harmless
 * values, so that a reader can take many fields and check once. */
#ifndef LULL_CMD_TUNE_SPEC_FIELD_H
#define LULL_CMD_TUNE_SPEC_FIELD_H

#include "cmd/tune/spec/expression.h"

#include <jansson.h>

struct reading {
    struct arena *arena;
    int status;
};

struct field {
    struct reading *reading;
    const char *path; /* as in "Budget[0].Type" */
    json_t *json;     /* NULL if it is missing or null */
};

void field_fail(struct field field, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A member of an object that may be missing, in any letter case. */
struct field field_member(struct field object, const char *name);

/* Fails on a member whose name is a slip for one of `names`. T1 allows all others. */
void field_check_spelling(struct field object, const char *const *names);

/* The length of a list; 0 if it is missing. */
size_t field_count(struct field list);
struct field field_item(struct field list, size_t index);

/* These fail if the field is missing. `choices`, like `names` above, ends with NULL. */
const char *field_text(struct field field);
double field_number(struct field field, double low, double high);
int field_choice(struct field field, const char *const *choices);

/* A list of strings, ended by NULL. */
const char **field_texts(struct field list);

/* An expression in a string, or JSON's own numbers and lists. NULL after an error. */
const struct expression *field_expression(struct field field, const char *const *names,
                                          size_t count);

#endif
