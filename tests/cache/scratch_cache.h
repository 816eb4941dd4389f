/* An empty cache folder for each test. */
#ifndef LULL_TESTS_SCRATCH_CACHE_H
#define LULL_TESTS_SCRATCH_CACHE_H

#include "core/store.h"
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

/* Puts the records that an earlier release wrote, kept in `folder`, into the cache. */
static inline void restore_records(const char *folder)
{
    char pattern[PATH_MAX], results[PATH_MAX], path[2 * PATH_MAX], *data;
    glob_t found;
    size_t size;
    snprintf(pattern, sizeof pattern, "%s/*.v1", folder);
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(ll_store_folder("results", results), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        snprintf(path, sizeof path, "%s/%s", results, basename(found.gl_pathv[i]));
        assert_int_equal(ll_store_read(found.gl_pathv[i], 1 << 20, &data, &size), 0);
        assert_int_equal(ll_store_write(path, data, size), 0);
        free(data);
    }
    globfree(&found);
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
