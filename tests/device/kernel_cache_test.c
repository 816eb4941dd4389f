/* The cache of compiled kernels. */
#include "unit.h"

#include "core/store.h"
#include "device/kernel_cache.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[] = "/tmp/lull-kernels-XXXXXX", folder[PATH_MAX];
static char code[] = "a\0b", symbol[] = "_Z1fPi";
static const struct ll_binary stored = {code, sizeof code, symbol};

static bool holds(const char *key)
{
    struct ll_binary binary;
    if (!ll_kernel_cache_get(key, &binary))
        return false;
    assert_int_equal(binary.size, sizeof code);
    assert_memory_equal(binary.code, code, sizeof code);
    assert_string_equal(binary.symbol, symbol);
    free(binary.code);
    free(binary.symbol);
    return true;
}

static void only_file(char path[PATH_MAX])
{
    glob_t found;
    snprintf(path, PATH_MAX, "%s/kernels/*", root);
    assert_int_equal(glob(path, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
}

static int empty_cache(void **state __attribute__((unused)))
{
    ll_kernel_cache_trim(folder, 0);
    return 0;
}

TEST(a_binary_comes_back_for_its_own_key_only)
{
    ll_kernel_cache_put("one", &stored);
    assert_true(holds("one"));
    assert_false(holds("two"));
}

TEST(any_damage_is_a_miss)
{
    char path[PATH_MAX], *file;
    size_t size;
    ll_kernel_cache_put("one", &stored);
    only_file(path);
    assert_int_equal(ll_store_read(path, 1000, &file, &size), 0);
    for (size_t at = 0; at < size; at++) {
        assert_int_equal(ll_store_write(path, file, at), 0);
        assert_false(holds("one"));
        file[at] ^= 4;
        assert_int_equal(ll_store_write(path, file, size), 0);
        assert_false(holds("one"));
        file[at] ^= 4;
    }
    free(file);
}

TEST(trimming_drops_the_least_recently_used)
{
    char path[PATH_MAX];
    struct stat facts;
    ll_kernel_cache_put("old", &stored);
    only_file(path);
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
    assert_int_equal(stat(path, &facts), 0);
    ll_kernel_cache_put("new", &stored);
    ll_kernel_cache_trim(folder, facts.st_size);
    assert_false(holds("old"));
    assert_true(holds("new"));
}

int main(void)
{
    if (!mkdtemp(root) || setenv("LULL_CACHE", root, 1) || ll_store_folder("kernels", folder))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_binary_comes_back_for_its_own_key_only, empty_cache),
        cmocka_unit_test_teardown(any_damage_is_a_miss, empty_cache),
        cmocka_unit_test_teardown(trimming_drops_the_least_recently_used, empty_cache),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return failed + rmdir(folder) + rmdir(root) != 0;
}
