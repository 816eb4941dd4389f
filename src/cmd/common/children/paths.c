/* Where Lull's own files are. */
#include "cmd/common/children/paths.h"

#include "base/error.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int ll_path_of_self(char path[PATH_MAX])
{
    if (!realpath("/proc/self/exe", path))
        return ll_fail(errno, "cannot find Lull's own files, as /proc is not readable");
    return 0;
}

int ll_path_of_part(const char *name, char path[PATH_MAX])
{
    char self[PATH_MAX], wanted[2 * PATH_MAX];
    int status = ll_path_of_self(self);
    if (status)
        return status;
    *strrchr(self, '/') = '\0';
    snprintf(wanted, sizeof wanted, "%s/../lib/lull/%s", self, name);
    return realpath(wanted, path) ? 0 : ll_fail(ENOENT, "%s is missing", wanted);
}

static bool is_program(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

int ll_path_of_command(const char *command, char path[PATH_MAX])
{
    const char *folders = getenv("PATH");
    folders = strchr(command, '/') ? "" : folders ? folders : "/bin:/usr/bin";
    for (;; folders++) {
        int length = (int)strcspn(folders, ":");
        snprintf(path, PATH_MAX, "%.*s%s%s", length, folders, length ? "/" : "", command);
        if (is_program(path))
            return 0;
        folders += length;
        if (!*folders)
            return ll_fail(ENOENT, "%s: command not found", command);
    }
}
