/* What a program is called. */
#include "base/program.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static struct ll_program named(const char *started, const char *running)
{
    char real[PATH_MAX];
    struct ll_program program = {0};
    snprintf(program.file, sizeof program.file, "%s",
             basename(realpath(running, real) ? real : started));
    bool by_descriptor = !strncmp(started, "/proc/", strlen("/proc/")) ||
                         !strncmp(started, "/dev/fd/", strlen("/dev/fd/"));
    if (by_descriptor)
        memcpy(program.name, program.file, sizeof program.name);
    else
        snprintf(program.name, sizeof program.name, "%s", basename(started));
    return program;
}

struct ll_program ll_program_at(const char *path)
{
    return named(path, path);
}

/* Not by argv[0], over which some programs write their arguments. */
struct ll_program ll_program_self(void)
{
    const char *started = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    return named(started ? started : "/proc/self/exe", "/proc/self/exe");
}
