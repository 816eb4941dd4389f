/* Libraries that are opened at run time, tried on the C library's own. */
#include "unit.h"

#include "base/library.h"

#include <errno.h>
#include <gnu/lib-names.h>
#include <lull/lull.h>

static double (*root)(double), (*absent)(double);

TEST(fills_a_table_and_lets_an_optional_symbol_be_absent)
{
    const struct ll_symbol symbols[] = {{"sqrt", &root, false}, {"no_such", &absent, true}};
    assert_int_equal(ll_library_fill(LIBM_SO, symbols, 2), 0);
    assert_true(root(9) == 3);
    assert_null(absent);
}

TEST(names_the_missing_library_or_first_missing_symbol)
{
    const struct ll_symbol symbols[] = {{"first", &absent, false}, {"second", &absent, false}};
    assert_int_equal(ll_library_fill("libno-such.so", symbols, 2), -ENOTSUP);
    assert_mentions(lull_error(), "cannot load libno-such.so");
    assert_int_equal(ll_library_fill(LIBM_SO, symbols, 2), -ENOTSUP);
    assert_mentions(lull_error(), LIBM_SO " lacks first");
}

TEST(only_a_global_library_finds_what_the_program_has)
{
    struct ll_library library;
    assert_int_equal(ll_library_load(&library, LIBM_SO, LL_LIBRARY_PRIVATE), 0);
    assert_null(ll_library_symbol(&library, "_assert_true"));
    assert_int_equal(ll_library_load(&library, LIBM_SO, LL_LIBRARY_GLOBAL), 0);
    assert_non_null(ll_library_symbol(&library, "_assert_true"));
    assert_int_equal(ll_library_status(&library), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_a_table_and_lets_an_optional_symbol_be_absent),
        cmocka_unit_test(names_the_missing_library_or_first_missing_symbol),
        cmocka_unit_test(only_a_global_library_finds_what_the_program_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
