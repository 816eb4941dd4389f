/* The libraries refuse what is past their limits before they take memory for it. */
#include "unit.h"

#include "support/array.h"

#include <lull/cache.h>
#include <lull/remote.h>
#include <lull/tune.h>
#include <sys/resource.h>

#define assert_refused(call, cause)           \
    do {                                      \
        assert_true((call) < 0);              \
        assert_mentions(lull_error(), cause); \
    } while (0)

TEST(a_cached_result)
{
    static char problem[LULL_CACHE_MAX_PROBLEM + 2];
    struct lull_cache_key key = {.size = sizeof key, .kind = "limits"};
    assert_refused(lull_cache_put(&key, "", LULL_CACHE_MAX_BYTES + 1), "limit of 67108864");
    key.problem = memset(problem, 'x', sizeof problem - 1);
    assert_refused(lull_cache_put(&key, "", 0), "limit of 65536");
}

TEST(a_region_and_a_window)
{
    struct lull_remote *remote;
    struct lull_remote_options options = {.size = sizeof options};
    options.region_bytes = (UINT64_C(1) << 40) + 8;
    assert_refused(lull_remote_open(&options, &remote), "1 TiB");
    options.region_bytes = 8;
    options.window = 65537;
    assert_refused(lull_remote_open(&options, &remote), "at most 65536");
}

TEST(a_parameters_values)
{
    struct lull_space *space;
    assert_int_equal(lull_space_create(&space), 0);
    assert_refused(lull_space_add_parameter(space, LULL_NUMBERS, &(double){1}, SIZE_MAX), "65535");
    lull_space_destroy(space);
}

TEST(the_auditors_hashes_and_logins)
{
    struct audit_arena nearly_full = {.size = UINT32_MAX - 4};
    assert_int_equal(audit_arena_add(&nearly_full, "login", 5, &(uint32_t){0}), -EFBIG);
    assert_mentions(audit_error(), "4 GiB");
}

/* Sanitizers and qemu need more address space than this. */
static int cap_memory(void **state)
{
    (void)state;
#ifdef CAP_MEMORY
    return setrlimit(RLIMIT_AS, &(struct rlimit){48 << 20, 48 << 20});
#else
    return 0;
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cached_result),
        cmocka_unit_test(a_region_and_a_window),
        cmocka_unit_test(a_parameters_values),
        cmocka_unit_test(the_auditors_hashes_and_logins),
    };
    return cmocka_run_group_tests(tests, cap_memory, NULL);
}
