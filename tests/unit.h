/* cmocka, with the headers that it needs before it. */
#ifndef LULL_TESTS_UNIT_H
#define LULL_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_between(value, low, high)                                           \
    do {                                                                           \
        double value_ = (double)(value);                                           \
        if (!(value_ >= (double)(low) && value_ <= (double)(high)))                \
            fail_msg("%s is %g, not from %g to %g", #value, value_, (double)(low), \
                     (double)(high));                                              \
    } while (0)

#define assert_mentions(text, part)                             \
    do {                                                        \
        if (!strstr(text, part))                                \
            fail_msg("'%s' does not mention '%s'", text, part); \
    } while (0)

#endif
