/* Python's operators. Integers have 64 bits, and overflow is an error. */
#include "cmd/tune/spec/value.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

bool value_is_true(struct value value)
{
    if (value.type == VALUE_TEXT)
        return *value.text;
    return value_is_number(value) ? value_number(value) != 0 : value.count;
}

/* Exact, as in Python, even where an integer has more bits than a double. */
static int order_numbers(struct value a, struct value b)
{
    long double x = a.type == VALUE_INTEGER ? (long double)a.integer : a.real;
    long double y = b.type == VALUE_INTEGER ? (long double)b.integer : b.real;
    return (x > y) - (x < y);
}

bool value_equals(struct value a, struct value b)
{
    if (value_is_number(a) && value_is_number(b))
        return !order_numbers(a, b);
    if (a.type != b.type || a.count != b.count)
        return false;
    for (size_t i = 0; i < a.count; i++)
        if (!value_equals(a.items[i], b.items[i]))
            return false;
    return a.type != VALUE_TEXT || !strcmp(a.text, b.text);
}

struct value value_copy(struct value value, struct arena *arena)
{
    if (value.type != VALUE_LIST)
        return value;
    struct value *items = arena_take(arena, value.count, sizeof *items);
    for (size_t i = 0; i < value.count; i++)
        items[i] = value_copy(value.items[i], arena);
    return value_list(items, value.count);
}

int value_check_length(double count)
{
    if (count > VALUE_LONGEST_LIST)
        return ll_fail(EINVAL, "a list has more than %d items", VALUE_LONGEST_LIST);
    return 0;
}

/* Returns whether it overflowed. */
static bool raise_integer(int64_t base, int64_t exponent, int64_t *result)
{
    for (*result = 1; exponent; exponent /= 2)
        if ((exponent % 2 && __builtin_mul_overflow(*result, base, result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return true;
    return false;
}

/* Python rounds a quotient down, where C rounds it towards zero. Returns whether it overflowed. */
static bool divide_integers(enum operation op, int64_t a, int64_t b, int64_t *result)
{
    if (a == INT64_MIN && b == -1)
        return true;
    bool rounded_up = a % b && (a < 0) != (b < 0);
    *result = op == OP_MODULO ? a % b + (rounded_up ? b : 0) : a / b - rounded_up;
    return false;
}

static bool overflows(enum operation op, int64_t a, int64_t b, int64_t *result)
{
    switch (op) {
    case OP_ADD:
        return __builtin_add_overflow(a, b, result);
    case OP_SUBTRACT:
        return __builtin_sub_overflow(a, b, result);
    case OP_MULTIPLY:
        return __builtin_mul_overflow(a, b, result);
    case OP_POWER:
        return raise_integer(a, b, result);
    case OP_FLOOR_DIVIDE:
    case OP_MODULO:
        return divide_integers(op, a, b, result);
    case OP_SHIFT_LEFT:
        return b < 0 || b > 62 || __builtin_mul_overflow(a, INT64_C(1) << b, result);
    case OP_SHIFT_RIGHT:
        *result = a >> (b >= 0 && b < 63 ? b : 63);
        return b < 0;
    default:
        *result = op == OP_BIT_OR ? a | b : op == OP_BIT_XOR ? a ^ b : a & b;
        return false;
    }
}

static double on_reals(enum operation op, double a, double b)
{
    switch (op) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_POWER:
        return pow(a, b);
    default: {
        double rest = fmod(a, b);
        rest += rest != 0 && (rest < 0) != (b < 0) ? b : 0;
        return op == OP_MODULO ? rest : round((a - rest) / b);
    }
    }
}

static int calculate(enum operation op, struct value a, struct value b, struct value *result)
{
    if (op >= OP_DIVIDE && op <= OP_MODULO && value_number(b) == 0)
        return ll_fail(EINVAL, "division by zero");
    if (a.type == VALUE_INTEGER && b.type == VALUE_INTEGER && op != OP_DIVIDE &&
        (op != OP_POWER || b.integer >= 0)) {
        *result = value_integer(0);
        return overflows(op, a.integer, b.integer, &result->integer)
                   ? ll_fail(EINVAL, "a result does not fit in 64 bits")
                   : 0;
    }
    if (op > OP_POWER)
        return ll_fail(EINVAL, "bit operators need integers");
    *result = value_real(on_reals(op, value_number(a), value_number(b)));
    return isfinite(result->real) ? 0 : ll_fail(EINVAL, "a result is not a finite number");
}

static int compare(enum operation op, struct value a, struct value b, struct value *result)
{
    int order;
    if (value_is_number(a) && value_is_number(b))
        order = order_numbers(a, b);
    else if (a.type == VALUE_TEXT && b.type == VALUE_TEXT)
        order = strcmp(a.text, b.text);
    else
        return ll_fail(EINVAL, "only two numbers or two strings can be put in order");
    *result = value_integer(order < 0   ? op == OP_LESS || op == OP_AT_MOST
                            : order > 0 ? op == OP_MORE || op == OP_AT_LEAST
                                        : op == OP_AT_MOST || op == OP_AT_LEAST);
    return 0;
}

static int contain(enum operation op, struct value item, struct value whole, struct value *result)
{
    bool texts = item.type == VALUE_TEXT && whole.type == VALUE_TEXT;
    if (!texts && whole.type != VALUE_LIST)
        return ll_fail(EINVAL, "'in' needs a list");
    bool found = texts && strstr(whole.text, item.text);
    for (size_t i = 0; !found && i < whole.count; i++)
        found = value_equals(item, whole.items[i]);
    *result = value_integer(found == (op == OP_IN));
    return 0;
}

static int pick(struct value list, struct value index, struct value *result)
{
    if (list.type != VALUE_LIST || index.type != VALUE_INTEGER)
        return ll_fail(EINVAL, "only a list can be indexed, and only by an integer");
    int64_t place = index.integer + (index.integer < 0 ? list.count : 0);
    if (place < 0 || place >= list.count)
        return ll_fail(EINVAL, "a list of %u has no item %lld", list.count,
                       (long long)index.integer);
    *result = list.items[place];
    return 0;
}

static int join(struct value a, struct value b, struct arena *arena, struct value *result)
{
    if (value_check_length(a.count + b.count))
        return -EINVAL;
    struct value *items = arena_take(arena, a.count + b.count, sizeof *items);
    for (size_t i = 0; i < a.count + b.count; i++)
        items[i] = i < a.count ? a.items[i] : b.items[i - a.count];
    *result = value_list(items, a.count + b.count);
    return 0;
}

__attribute__((flatten)) bool value_operate_on_integers(enum operation op, int64_t *a,
                                                        const int64_t *b, size_t count)
{
    bool divides = op == OP_FLOOR_DIVIDE || op == OP_MODULO;
    if (op == OP_DIVIDE || op > OP_SHIFT_RIGHT)
        return false;
    for (size_t i = 0; i < count; i++)
        if ((divides && !b[i]) || (op == OP_POWER && b[i] < 0) || overflows(op, a[i], b[i], &a[i]))
            return false;
    return true;
}

int value_operate(enum operation op, struct value a, struct value b, struct arena *arena,
                  struct value *result)
{
    if (op == OP_EQUAL || op == OP_UNEQUAL) {
        *result = value_integer(value_equals(a, b) == (op == OP_EQUAL));
        return 0;
    }
    if (op >= OP_IN)
        return contain(op, a, b, result);
    if (op >= OP_LESS)
        return compare(op, a, b, result);
    if (op == OP_INDEX)
        return pick(a, b, result);
    if (value_is_number(a) && value_is_number(b))
        return calculate(op, a, b, result);
    if (op == OP_ADD && a.type == VALUE_LIST && b.type == VALUE_LIST)
        return join(a, b, arena, result);
    return ll_fail(EINVAL, "arithmetic needs numbers, not a %s",
                   a.type == VALUE_LIST || b.type == VALUE_LIST ? "list" : "string");
}
