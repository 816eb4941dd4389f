/* T1's expressions, and the arrays that they fill. */
#include "unit.h"

#include "base/clock.h"
#include "cmd/tune/spec/elements.h"
#include "cmd/tune/spec/expression.h"

#include <lull/lull.h>
#include <math.h>

/* Whether the text is true with x=12 and mode='fast', or a negative errno. */
static int truth(const char *text)
{
    struct arena arena = {0};
    struct value slots[EXPRESSION_SLOTS] = {value_integer(12), {VALUE_TEXT, .text = "fast"}}, value;
    const struct expression *expression;
    int status = expression_parse(text, (const char *[]){"x", "mode"}, 2, &arena, &expression);
    status = status ? status : expression_evaluate(expression, slots, &arena, &value);
    status = status ? status : value_is_true(value);
    arena_free(&arena);
    return status;
}

TEST(follows_python)
{
    static const char *const truths[] = {
        "1 + 2 * 3 == 7 and -2**2 == -4 and 2**3**2 == 512 and 2**-1 == .5",
        "7 / 2 == 3.5 and -7 // 2 == -4 and -7 % 2 == 1 and 7 % -2 == -1 and 7.5 // 2 == 3",
        "x % (8 / 16) == 0 and 1e3 == 1000 and 0x1F == 31",
        "8 <= x <= 16 and not 8 <= x <= 10 and not 3 > 2 > 2",
        "1 << 4 | 1 == 17 and x & 4 == 4 and x ^ 5 == 9 and x >> 2 == 3",
        "(0 or 5) == 5 and (x == 12 or 1 / 0) and not (x == 1 and 1 / 0)",
        "(1 if x > 20 else 2 if x > 10 else 3) == 2 and True + True == 2",
        "mode == 'fast' and mode != \"slow\" and mode in ('a', 'fast',) and x not in [1, 2]",
        "[1, 2] + list(range(32, 96+1, 32)) == [1, 2, 32, 64, 96]",
        "'a\\tb\\n' == 'a\tb\n' and '\\d' == '\\\\d' and '\\'' == \"'\"",
        "list(range(3, 0, -2)) == [3, 1]",
        "[2**i for i in range(4) if i != 1] == [1, 4, 8] and [x for x in [1]][-1] + x == 13",
        "[a * b for a in [1, 2] for b in [3, 4]] == [3, 4, 6, 8] and sum(i for i in range(4)) == 6",
        "max([1, 5]) == 5 and min(x, 3, 4) == 3 and len([]) == 0 and abs(-x) == 12",
        "math.ceil(x / 5) == 3 and int(-2.7) == -2 and round(2.5) == 2 and math.log2(8) == 3",
    };
    for (size_t i = 0; i < LL_COUNT(truths); i++)
        if (truth(truths[i]) != 1)
            fail_msg("%s: %s", truths[i], lull_error());
    assert_int_equal(truth("x == 13"), 0);
}

/* Whether the text, with x from -100 up, has a column; which must then agree row by row. */
static bool has_column(const char *text)
{
    struct arena arena = {0};
    const struct expression *expression;
    int64_t column[EXPRESSION_COLUMN];
    assert_int_equal(expression_parse(text, (const char *[]){"x", "y"}, 2, &arena, &expression), 0);
    bool has = expression_evaluate_column(expression, 0, -100, column);
    for (int i = 0; has && i < EXPRESSION_COLUMN; i++) {
        struct value slots[EXPRESSION_SLOTS] = {value_integer(i - 100)}, value;
        assert_int_equal(expression_evaluate(expression, slots, &arena, &value), 0);
        assert_true(value.type == VALUE_INTEGER && value.integer == column[i]);
    }
    arena_free(&arena);
    return has;
}

TEST(a_column_agrees_with_single_evaluations_or_gives_up)
{
    assert_true(has_column("x % 7 * 2048 + x // 7 - x % -3 + x // -3"));
    assert_true(has_column("(x**2 << 3 | x >> 1) ^ x & 5"));
    static const char *const others[] = {"x / 2",  "x * .5", "1 // x", "1 % x",  "2**x",  "x**20",
                                         "1 << x", "x + y",  "x < 3",  "[x][0]", "abs(x)"};
    for (size_t i = 0; i < LL_COUNT(others); i++)
        if (has_column(others[i]))
            fail_msg("%s has a column", others[i]);
}

TEST(names_what_is_wrong)
{
    static const char *const cases[][2] = {
        {"x +", "expected a value at the end"},
        {"(x", "expected ')'"},
        {"x = 1", "column 3"},
        {"x && 1", "'and'"},
        {"mdoe == 1", "did you mean 'mode'"},
        {"__import__('os')", "unknown function"},
        {"'open", "closing quote"},
        {"'\\x41'", "write the character itself"},
        {"x % 0", "division by zero"},
        {"2**64", "64 bits"},
        {"99999999999999999999", "too large"},
        {"mode < 1", "in order"},
        {"[1][1]", "no item 1"},
        {"range()", "0 arguments"},
        {"[i for i in [1]] + [i]", "no value here"},
        {"range(10**9)", "more than 65536 items"},
        {"[1 for a in range(60000) for b in range(60000) if 0]", "steps"},
    };
    for (size_t i = 0; i < LL_COUNT(cases); i++) {
        assert_true(truth(cases[i][0]) < 0);
        assert_mentions(lull_error(), cases[i][1]);
    }
    static char deep[100000];
    for (const char *opener = "([-"; *opener; opener++) {
        assert_true(truth(memset(deep, *opener, sizeof deep - 1)) < 0);
        assert_mentions(lull_error(), "too deep");
    }
}

TEST(stores_what_a_type_can_hold)
{
    struct element_type half, int8;
    assert_true(element_type_named("half4", &half) && half.lanes == 4);
    assert_false(element_type_named("float3", &int8));
    assert_true(element_type_named("INT8", &int8));
    const double numbers[] = {1, -2, 65504, 0x1p-24, 1.9999};
    uint16_t bits[LL_COUNT(numbers)];
    for (size_t i = 0; i < LL_COUNT(numbers); i++)
        assert_true(element_store(half, bits, i, value_real(numbers[i])));
    assert_memory_equal(bits, ((uint16_t[]){0x3c00, 0xc000, 0x7bff, 1, 0x4000}), sizeof bits);
    assert_false(element_store(half, bits, 0, value_real(1e5)));
    assert_true(element_store(int8, bits, 0, value_integer(-128)));
    assert_false(element_store(int8, bits, 0, value_integer(128)));
    assert_false(element_store(int8, bits, 0, value_real(.5)));
}

TEST(compares_by_each_method)
{
    const struct element_type type = {ELEMENT_REAL, 4, 1}, whole = {ELEMENT_SIGNED, 4, 1};
    const float right[] = {100, 200}, near[] = {101, 201};
    assert_int_equal(elements_compare(type, near, right, 2, VALIDATE_EACH, 1.5), 0);
    assert_true(elements_compare(type, near, right, 2, VALIDATE_SUM, 1.5) < 0);
    assert_int_equal(elements_compare(type, near, right, 2, VALIDATE_RELATIVE, .011), 0);
    assert_true(elements_compare(type, near, right, 2, VALIDATE_RELATIVE, .009) < 0);
    assert_true(elements_compare(type, (float[]){100, NAN}, right, 2, VALIDATE_SCALED, 9) < 0);
    assert_true(elements_compare(whole, (int[]){-1}, (int[]){-2}, 1, VALIDATE_EACH, 9) < 0);
    assert_mentions(lull_error(), "[0] is -1, not -2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_python),
        cmocka_unit_test(a_column_agrees_with_single_evaluations_or_gives_up),
        cmocka_unit_test(names_what_is_wrong),
        cmocka_unit_test(stores_what_a_type_can_hold),
        cmocka_unit_test(compares_by_each_method),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
