/* Expressions: the result is finite, the parameters stay as they were, and brackets around the
 * whole change nothing. */
#include "cmd/tune/spec/expression.h"
#include "base/clock.h"
#include "support.h"

#include <lull/lull.h>
#include <math.h>

static int evaluate(const char *text, struct arena *arena, struct value *result)
{
    static const char *const names[] = {"x", "r", "s", "ProblemSize"};
    static const struct value sizes[] = {{VALUE_INTEGER, .integer = 64},
                                         {VALUE_INTEGER, .integer = 3}};
    const struct value given[] = {
        value_integer(7), value_real(-2.5), {VALUE_TEXT, .text = "ab"}, value_list(sizes, 2)};
    struct value slots[EXPRESSION_SLOTS] = {0};
    memcpy(slots, given, sizeof given);
    const struct expression *expression;
    int status = expression_parse(text, names, LL_COUNT(names), arena, &expression);
    status = status ? status : expression_evaluate(expression, slots, arena, result);
    for (size_t i = 0; i < LL_COUNT(given); i++)
        REQUIRE(value_equals(slots[i], given[i]));
    return status;
}

static void check_value(struct value value)
{
    REQUIRE(value.type != VALUE_NONE && value.count <= VALUE_LONGEST_LIST);
    REQUIRE(value.type != VALUE_REAL || isfinite(value.real));
    for (size_t i = 0; i < value.count; i++)
        check_value(value.items[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct value value, again;
    char *text = fuzz_text(data, size);
    if (!evaluate(text, &arena, &value)) {
        check_value(value);
        if (evaluate(arena_format(&arena, "(%s)", text), &arena, &again))
            REQUIRE(strstr(lull_error(), "too "));
        else
            REQUIRE(again.type == value.type && value_equals(again, value));
    }
    arena_free(&arena);
    free(text);
    return 0;
}
