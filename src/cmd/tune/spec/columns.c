/* Evaluating plain integer arithmetic for many values of one name at once. Filling an argument of
 * millions of elements one evaluation at a time would take most of a warm start. */
#include "cmd/tune/spec/expression.h"

/* Each level holds a column on the stack. */
enum { DEEPEST = 32 };

static bool evaluate(const struct expression *node, size_t slot, int64_t first, int depth,
                     int64_t column[EXPRESSION_COLUMN])
{
    if (node->kind == NODE_OPERATE && depth < DEEPEST) {
        int64_t right[EXPRESSION_COLUMN];
        return evaluate(node->a, slot, first, depth + 1, column) &&
               evaluate(node->b, slot, first, depth + 1, right) &&
               value_operate_on_integers(node->op, column, right, EXPRESSION_COLUMN);
    }
    bool counts = node->kind == NODE_NAME && node->slot == slot;
    if (!counts && (node->kind != NODE_CONSTANT || node->constant.type != VALUE_INTEGER))
        return false;
    for (int64_t i = 0; i < EXPRESSION_COLUMN; i++)
        column[i] = counts ? first + i : node->constant.integer;
    return true;
}

bool expression_evaluate_column(const struct expression *expression, size_t slot, int64_t first,
                                int64_t column[EXPRESSION_COLUMN])
{
    return evaluate(expression, slot, first, 0, column);
}
