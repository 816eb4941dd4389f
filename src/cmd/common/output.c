/* The files that subcommands write their results to. */
#include "cmd/common/output.h"

#include "base/error.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int cannot_write(const char *path)
{
    return ll_fail(errno, "cannot write %.300s: %s", path, strerror(errno));
}

bool cli_is_same_file(const char *path, const char *other)
{
    struct stat a, b;
    return other && !stat(path, &a) && !stat(other, &b) && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int cli_output_check(const char *path, const char *other)
{
    bool existed = !lstat(path, &(struct stat){0});
    FILE *file = fopen(path, "ae");
    if (!file)
        return cannot_write(path);
    fclose(file);
    bool shared = cli_is_same_file(path, other);
    if (!existed)
        unlink(path);
    return shared ? ll_fail(EEXIST, "two outputs need different files, not both %.300s", path) : 0;
}

int cli_output_open(const char *path, FILE **file)
{
    *file = fopen(path, "we");
    return *file ? 0 : cannot_write(path);
}

int cli_output_close(const char *path, FILE *file)
{
    bool failed = ferror(file);
    return fclose(file) || failed ? cannot_write(path) : 0;
}
