/* Making folders, and reading whole files within a limit. */
#include "cache/scratch_cache.h"

#include <errno.h>
#include <lull/lull.h>
#include <sys/stat.h>

static const char *in_scratch(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", cache_folder, name);
    return path;
}

TEST(makes_each_missing_folder_with_the_mode)
{
    struct stat facts;
    assert_int_equal(ll_make_folders(in_scratch("a/b//c/"), 0700), 0);
    assert_int_equal(ll_make_folders(in_scratch("a/b/c"), 0700), 0);
    assert_int_equal(stat(in_scratch("a"), &facts), 0);
    assert_int_equal(facts.st_mode, S_IFDIR | 0700);
}

TEST(says_why_a_folder_cannot_be_made)
{
    assert_int_equal(ll_store_write(in_scratch("file"), "", 0), 0);
    assert_int_equal(ll_make_folders(in_scratch("file/a"), 0700), -ENOTDIR);
    assert_mentions(lull_error(), "file/a");
    assert_int_equal(ll_make_folders("", 0700), -ENOENT);
}

TEST(reads_up_to_the_limit_and_no_further)
{
    static char content[40000];
    char *data;
    size_t size;
    memset(content, 'x', sizeof content);
    const char *path = in_scratch("file");
    assert_int_equal(ll_store_write(path, content, sizeof content), 0);
    assert_int_equal(ll_store_read(path, sizeof content, &data, &size), 0);
    assert_int_equal(size, sizeof content);
    assert_int_equal(strlen(data), sizeof content);
    free(data);
    assert_int_equal(ll_store_read(path, sizeof content - 1, &data, &size), -EFBIG);
    assert_int_equal(ll_store_read("/dev/zero", sizeof content, &data, &size), -EFBIG);
    assert_null(data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CACHE_TEST(makes_each_missing_folder_with_the_mode),
        CACHE_TEST(says_why_a_folder_cannot_be_made),
        CACHE_TEST(reads_up_to_the_limit_and_no_further),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
