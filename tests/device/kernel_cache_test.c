/* The cache of compiled kernels. */
#include "cache/scratch_cache.h"

#include "lib/cache/room.h"
#include "lib/device/kernel_cache.h"

#include <fcntl.h>
#include <sys/stat.h>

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

TEST(a_binary_comes_back_for_its_own_key_only)
{
    ll_kernel_cache_put("one", &stored);
    assert_true(holds("one"));
    assert_false(holds("two"));
}

TEST(any_damage_is_a_miss)
{
    char *file;
    size_t size;
    ll_kernel_cache_put("one", &stored);
    const char *path = only_file("kernels/*");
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
    char folder[PATH_MAX];
    ll_kernel_cache_put("old", &stored);
    const char *path = only_file("kernels/*");
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
    ll_kernel_cache_put("new", &stored);
    assert_int_equal(ll_store_folder("kernels", folder), 0);
    ll_cache_trim(folder, LL_CACHE_BLOCK_BYTES);
    assert_false(holds("old"));
    assert_true(holds("new"));
}

TEST(a_binary_of_version_1_still_loads)
{
    restore_files(VERSION_1, "kernels");
    assert_true(holds("cuda\nCard\n1.0\nf\n__global__ void f(int *) {}\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CACHE_TEST(a_binary_comes_back_for_its_own_key_only),
        CACHE_TEST(any_damage_is_a_miss),
        CACHE_TEST(trimming_drops_the_least_recently_used),
        CACHE_TEST(a_binary_of_version_1_still_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
