/* An empty cache folder for each test. */
#ifndef LULL_TESTS_SCRATCH_CACHE_H
#define LULL_TESTS_SCRATCH_CACHE_H

#include "unit.h"

#include <ftw.h>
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
