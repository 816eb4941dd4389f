/* A folder for files that a measurement needs for a while. */
#include "cmd/common/children/scratch.h"

#include "base/error.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_FOLDERS = 16 };

int ll_scratch_make(char folder[PATH_MAX])
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    snprintf(folder, PATH_MAX, "%s/lull-XXXXXX", parent);
    if (!mkdtemp(folder))
        return ll_fail(errno, "cannot make a folder in %.300s: %s", parent, strerror(errno));
    return 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void ll_scratch_remove(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
