/* An empty cache folder for each test. */
#ifndef LULL_TESTS_SCRATCH_CACHE_H
#define LULL_TESTS_SCRATCH_CACHE_H

#include "base/store.h"
#include "unit.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#define CACHE_TEST(name) cmocka_unit_test_setup_teardown(name, make_cache, remove_cache)

static char cache_folder[32];

static int make_cache(void **state)
{
    (void)state;
    snprintf(cache_folder, sizeof cache_folder, "/tmp/lull-cache-XXXXXX");
    return !mkdtemp(cache_folder) || setenv("LULL_CACHE", cache_folder, 1);
}

/* The one file of the cache that matches `pattern`. Valid until the next call. */
static inline const char *only_file(const char *pattern)
{
    static char path[PATH_MAX];
    glob_t found;
    snprintf(path, sizeof path, "%s/%s", cache_folder, pattern);
    assert_int_equal(glob(path, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

/* Puts the files that an earlier release wrote, kept in `folder`, into the cache's folder `kind`.
 */
static inline void restore_files(const char *folder, const char *kind)
{
    char pattern[PATH_MAX], target[PATH_MAX], path[2 * PATH_MAX], *data;
    glob_t found;
    size_t size;
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(ll_store_folder(kind, target), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        snprintf(path, sizeof path, "%s/%s", target, basename(found.gl_pathv[i]));
        assert_int_equal(ll_store_read(found.gl_pathv[i], 1 << 20, &data, &size), 0);
        assert_int_equal(ll_store_write(path, data, size), 0);
        free(data);
    }
    globfree(&found);
}

static inline void restore_records(const char *folder)
{
    restore_files(folder, "results");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int remove_cache(void **state)
{
    (void)state;
    return nftw(cache_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

#endif
