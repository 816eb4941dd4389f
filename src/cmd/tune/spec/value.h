/* The values of T1's expressions, and Python's operators and functions on them. */
#ifndef LULL_CMD_TUNE_SPEC_VALUE_H
#define LULL_CMD_TUNE_SPEC_VALUE_H

#include "cmd/tune/spec/arena.h"

#include <stdbool.h>
#include <stdint.h>

enum { VALUE_LONGEST_LIST = 65536 };

/* True and False are the integers 1 and 0. */
struct value {
    enum { VALUE_NONE, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT, VALUE_LIST } type;
    uint32_t count; /* of a list */
    union {
        int64_t integer;
        double real;
        const char *text;
        const struct value *items;
    };
};

enum operation {
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_FLOOR_DIVIDE,
    OP_MODULO,
    OP_POWER,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_BIT_AND,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_INDEX,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_MORE,
    OP_AT_LEAST,
    OP_IN,
    OP_NOT_IN,
};

static inline struct value value_integer(int64_t integer)
{
    return (struct value){VALUE_INTEGER, .integer = integer};
}

static inline struct value value_real(double real)
{
    return (struct value){VALUE_REAL, .real = real};
}

static inline struct value value_list(const struct value *items, size_t count)
{
    return (struct value){VALUE_LIST, (uint32_t)count, .items = items};
}

static inline bool value_is_number(struct value value)
{
    return value.type == VALUE_INTEGER || value.type == VALUE_REAL;
}

static inline double value_number(struct value value)
{
    return value.type == VALUE_INTEGER ? (double)value.integer : value.real;
}

bool value_is_true(struct value value);
bool value_equals(struct value a, struct value b);

/* With its lists in `arena`. Strings stay where they are. */
struct value value_copy(struct value value, struct arena *arena);

/* These return 0 or -EINVAL. Lists that they make are in `arena`. */
int value_operate(enum operation op, struct value a, struct value b, struct arena *arena,
                  struct value *result);
int value_check_length(double count);

/* Sets each a[i] to a[i] op b[i]. Returns false if any of that is an error or no integer
 * arithmetic. */
bool value_operate_on_integers(enum operation op, int64_t *a, const int64_t *b, size_t count);

struct function {
    const char *name;
    uint32_t fewest, most; /* arguments */
    int (*call)(const struct function *function, struct value arguments, struct arena *arena,
                struct value *result);
    double (*on_real)(double);
};

/* NULL if there is none of that name. */
const struct function *function_named(const char *name);

#endif
