/* T1's expressions: the part of Python that needs no statements, imports or attributes. */
#ifndef LULL_CMD_TUNE_SPEC_EXPRESSION_H
#define LULL_CMD_TUNE_SPEC_EXPRESSION_H

#include "cmd/tune/spec/value.h"

enum { EXPRESSION_LONGEST = 1 << 20, EXPRESSION_SLOTS = 96 };

struct expression {
    enum {
        NODE_CONSTANT,
        NODE_NAME,    /* slot */
        NODE_OPERATE, /* a op b */
        NODE_COMPARE, /* a op b, and if there is a c, b c->op c->b and so on */
        NODE_AND,     /* a and b */
        NODE_OR,      /* a or b */
        NODE_NOT,     /* not a */
        NODE_CHOOSE,  /* a if b else c */
        NODE_CALL,    /* function(*a) */
        NODE_LIST,    /* [a], where a is a chain of items and loops */
        NODE_ITEM,    /* a, then the chain b */
        NODE_FOR,     /* for slot in a: the chain b */
        NODE_IF,      /* if a: the chain b */
    } kind;
    enum operation op;
    size_t slot;
    struct value constant;
    const struct function *function;
    struct expression *a, *b, *c;
};

/* The text may use `names`, which get the first slots. Returns 0 or -EINVAL. */
int expression_parse(const char *text, const char *const *names, size_t count, struct arena *arena,
                     const struct expression **expression);

/* Loop variables use the slots after the names. Lists are made in `arena`. Returns 0 or -EINVAL. */
int expression_evaluate(const struct expression *expression, struct value slots[EXPRESSION_SLOTS],
                        struct arena *arena, struct value *result);

/* The results for the name in `slot` counting up from `first`. Returns false unless they are all
 * integers from operators alone; expression_evaluate() then gives each result, or its error. */
enum { EXPRESSION_COLUMN = 256 };
bool expression_evaluate_column(const struct expression *expression, size_t slot, int64_t first,
                                int64_t column[EXPRESSION_COLUMN]);

#endif
