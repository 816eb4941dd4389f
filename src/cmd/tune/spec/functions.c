/* The Python functions that expressions may call. */
#include "base/clock.h"
#include "base/error.h"
#include "cmd/tune/spec/value.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int range(const struct function *function, struct value arguments, struct arena *arena,
                 struct value *result)
{
    int64_t bounds[3] = {0, 0, 1};
    for (size_t i = 0; i < arguments.count; i++) {
        if (arguments.items[i].type != VALUE_INTEGER ||
            fabs(value_number(arguments.items[i])) > 0x1p53)
            return ll_fail(EINVAL, "%s() needs integers up to 2**53", function->name);
        bounds[arguments.count == 1 ? 1 : i] = arguments.items[i].integer;
    }
    if (!bounds[2])
        return ll_fail(EINVAL, "%s() needs a step other than 0", function->name);
    int64_t span = bounds[2] > 0 ? bounds[1] - bounds[0] : bounds[0] - bounds[1];
    int64_t count = span > 0 ? (span - 1) / llabs(bounds[2]) + 1 : 0;
    if (value_check_length((double)count))
        return -EINVAL;
    struct value *items = arena_take(arena, (size_t)count, sizeof *items);
    for (int64_t i = 0; i < count; i++)
        items[i] = value_integer(bounds[0] + i * bounds[2]);
    *result = value_list(items, (size_t)count);
    return 0;
}

/* list(), len() and sum(). */
static int on_list(const struct function *function, struct value arguments, struct arena *arena,
                   struct value *result)
{
    struct value list = arguments.items[0];
    if (list.type != VALUE_LIST)
        return ll_fail(EINVAL, "%s() needs a list", function->name);
    bool sum = !strcmp(function->name, "sum");
    *result = !strcmp(function->name, "list") ? list : value_integer(sum ? 0 : list.count);
    for (size_t i = 0; sum && i < list.count; i++)
        if (value_operate(OP_ADD, *result, list.items[i], arena, result))
            return -EINVAL;
    return 0;
}

static int extreme(const struct function *function, struct value arguments, struct arena *arena,
                   struct value *result)
{
    if (arguments.count == 1 && arguments.items[0].type == VALUE_LIST)
        arguments = arguments.items[0];
    if (!arguments.count)
        return ll_fail(EINVAL, "%s() of an empty list", function->name);
    enum operation beats = strcmp(function->name, "min") ? OP_MORE : OP_LESS;
    *result = arguments.items[0];
    for (size_t i = 1; i < arguments.count; i++) {
        struct value better;
        if (value_operate(beats, arguments.items[i], *result, arena, &better))
            return -EINVAL;
        *result = better.integer ? arguments.items[i] : *result;
    }
    return 0;
}

static int power(const struct function *function, struct value arguments, struct arena *arena,
                 struct value *result)
{
    (void)function;
    return value_operate(OP_POWER, arguments.items[0], arguments.items[1], arena, result);
}

static int to_real(const struct function *function, struct value arguments, struct arena *arena,
                   struct value *result)
{
    (void)arena;
    if (!value_is_number(arguments.items[0]))
        return ll_fail(EINVAL, "%s() needs a number", function->name);
    double number = value_number(arguments.items[0]);
    *result = value_real(function->on_real ? function->on_real(number) : number);
    return isfinite(result->real) ? 0
                                  : ll_fail(EINVAL, "%s(%g) has no value", function->name, number);
}

static int to_integer(const struct function *function, struct value arguments, struct arena *arena,
                      struct value *result)
{
    *result = arguments.items[0];
    if (result->type == VALUE_INTEGER)
        return 0;
    if (to_real(function, arguments, arena, result))
        return -EINVAL;
    if (fabs(result->real) >= 0x1p63)
        return ll_fail(EINVAL, "%s()'s result does not fit in 64 bits", function->name);
    *result = value_integer((int64_t)result->real);
    return 0;
}

static int absolute(const struct function *function, struct value arguments, struct arena *arena,
                    struct value *result)
{
    struct value number = arguments.items[0];
    if (number.type != VALUE_INTEGER)
        return to_real(function, arguments, arena, result);
    return value_operate(number.integer < 0 ? OP_SUBTRACT : OP_ADD, value_integer(0), number, arena,
                         result);
}

static const struct function functions[] = {
    {"range", 1, 3, range, NULL},
    {"list", 1, 1, on_list, NULL},
    {"len", 1, 1, on_list, NULL},
    {"sum", 1, 1, on_list, NULL},
    {"min", 1, UINT32_MAX, extreme, NULL},
    {"max", 1, UINT32_MAX, extreme, NULL},
    {"pow", 2, 2, power, NULL},
    {"abs", 1, 1, absolute, fabs},
    {"int", 1, 1, to_integer, trunc},
    {"round", 1, 1, to_integer, rint},
    {"ceil", 1, 1, to_integer, ceil},
    {"floor", 1, 1, to_integer, floor},
    {"float", 1, 1, to_real, NULL},
    {"sqrt", 1, 1, to_real, sqrt},
    {"log2", 1, 1, to_real, log2},
};

const struct function *function_named(const char *name)
{
    name += strncmp(name, "math.", 5) ? 0 : 5;
    for (size_t i = 0; i < LL_COUNT(functions); i++)
        if (!strcmp(name, functions[i].name))
            return &functions[i];
    return NULL;
}
