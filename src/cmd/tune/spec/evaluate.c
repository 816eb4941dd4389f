/* Evaluating a parsed expression. */
#include "base/error.h"
#include "cmd/tune/spec/expression.h"

#include <string.h>

/* Nested loops end with an error, not after hours. Each item of a list counts as a step too, and so
 * does each stretch of a string. */
enum { MOST_STEPS = 1 << 22, BYTES_PER_STEP = 64 };

struct machine {
    struct value *slots;
    struct arena *arena;
    size_t steps;
};

struct builder {
    struct value *items;
    size_t count, room;
};

static int evaluate(struct machine *machine, const struct expression *node, struct value *result);
static int build(struct machine *machine, const struct expression *node, struct builder *list);

/* Lists may share their items, so a value can be far larger than the work that made it. Charging
 * for all of it bounds whatever walks through it later. */
static int charge(struct machine *machine, struct value value)
{
    machine->steps += value.type == VALUE_TEXT ? strlen(value.text) / BYTES_PER_STEP : value.count;
    if (machine->steps > MOST_STEPS)
        return ll_fail(EINVAL, "it takes more than %d steps", MOST_STEPS);
    for (size_t i = 0; i < value.count; i++)
        if (!value_is_number(value.items[i]) && charge(machine, value.items[i]))
            return -EINVAL;
    return 0;
}

static int append(struct machine *machine, struct builder *list, struct value item)
{
    if (list->count == list->room) {
        list->room = list->room ? 2 * list->room : 4;
        struct value *items = arena_take(machine->arena, list->room, sizeof *items);
        for (size_t i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = item;
    return value_check_length((double)list->count);
}

static int loop(struct machine *machine, const struct expression *node, struct value over,
                struct builder *list)
{
    if (over.type != VALUE_LIST)
        return ll_fail(EINVAL, "'for' needs a list");
    struct value *variable = &machine->slots[node->slot], outer = *variable;
    int status = 0;
    for (size_t i = 0; !status && i < over.count; i++) {
        *variable = over.items[i];
        status = build(machine, node->b, list);
    }
    *variable = outer;
    return status;
}

static int build(struct machine *machine, const struct expression *node, struct builder *list)
{
    for (; node; node = node->b) {
        struct value value;
        if (evaluate(machine, node->a, &value))
            return -EINVAL;
        if (node->kind == NODE_FOR)
            return loop(machine, node, value, list);
        if (node->kind == NODE_IF && !value_is_true(value))
            break;
        if (node->kind == NODE_ITEM && append(machine, list, value))
            return -EINVAL;
    }
    return 0;
}

static int compare(struct machine *machine, const struct expression *node, struct value left,
                   struct value *result)
{
    for (struct value right; node; node = result->integer ? node->c : NULL, left = right)
        if (evaluate(machine, node->b, &right) ||
            value_operate(node->op, left, right, machine->arena, result))
            return -EINVAL;
    return 0;
}

/* The nodes that begin by evaluating their `a`. */
static int combine(struct machine *machine, const struct expression *node, struct value *result)
{
    struct value a, b;
    if (evaluate(machine, node->a, &a))
        return -EINVAL;
    switch (node->kind) {
    case NODE_OPERATE:
        return evaluate(machine, node->b, &b)
                   ? -EINVAL
                   : value_operate(node->op, a, b, machine->arena, result);
    case NODE_COMPARE:
        return compare(machine, node, a, result);
    case NODE_CALL:
        if (a.count < node->function->fewest || a.count > node->function->most)
            return ll_fail(EINVAL, "%s() does not take %u arguments", node->function->name,
                           a.count);
        return node->function->call(node->function, a, machine->arena, result);
    case NODE_NOT:
        *result = value_integer(!value_is_true(a));
        return 0;
    default:
        *result = a;
        return value_is_true(a) == (node->kind == NODE_AND) ? evaluate(machine, node->b, result)
                                                            : 0;
    }
}

static int evaluate(struct machine *machine, const struct expression *node, struct value *result)
{
    struct builder list = {0};
    int status = 0;
    *result = (struct value){0};
    machine->steps++;
    switch (node->kind) {
    case NODE_CONSTANT:
        *result = node->constant;
        break;
    case NODE_NAME:
        *result = machine->slots[node->slot];
        status = result->type ? 0 : ll_fail(EINVAL, "'%s' has no value here", node->constant.text);
        break;
    case NODE_LIST:
        status = build(machine, node->a, &list);
        *result = value_list(list.items, list.count);
        break;
    case NODE_CHOOSE:
        status = evaluate(machine, node->b, result);
        if (!status)
            status = evaluate(machine, value_is_true(*result) ? node->a : node->c, result);
        break;
    default:
        status = combine(machine, node, result);
    }
    return status ? status : charge(machine, *result);
}

int expression_evaluate(const struct expression *expression, struct value slots[EXPRESSION_SLOTS],
                        struct arena *arena, struct value *result)
{
    return evaluate(&(struct machine){slots, arena, 0}, expression, result);
}
