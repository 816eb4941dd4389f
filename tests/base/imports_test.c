/* Changing this program's own imports, which the loader has made read-only. */
#include "unit.h"

#include "base/imports.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pid_t seven(void)
{
    return -7;
}

static bool is_writable(const void *address)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    bool writable = false;
    char line[4096];
    while (fgets(line, sizeof line, maps)) {
        char *rest;
        uintptr_t from = strtoul(line, &rest, 16), to = strtoul(rest + 1, &rest, 16);
        if ((uintptr_t)address >= from && (uintptr_t)address < to)
            writable = rest[2] == 'w';
    }
    fclose(maps);
    return writable;
}

struct found {
    struct ll_import imports[2];
    int count;
};

static void collect(const struct ll_import *import, void *context)
{
    struct found *found = context;
    if (found->count < 2 && (!strcmp(import->name, "getpgrp") || !strcmp(import->name, "getppid")))
        found->imports[found->count++] = *import;
}

TEST(a_run_of_changes_takes_effect_and_seals_the_pages_again)
{
    struct found found = {0};
    ll_imports_each((void *)seven, collect, &found);
    assert_int_equal(found.count, 2);
    struct ll_import_changes changes = {0};
    for (int i = 0; i < 2; i++) {
        assert_true(found.imports[i].read_only);
        ll_import_point(&changes, &found.imports[i], (void *)seven);
    }
    assert_true(is_writable(found.imports[1].slot));
    ll_import_changes_end(&changes);
    for (int i = 0; i < 2; i++)
        assert_false(is_writable(found.imports[i].slot));
    assert_int_equal(getpgrp() + getppid(), -14);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_of_changes_takes_effect_and_seals_the_pages_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
