/* How much processor this process may use. */
#include "core/host.h"

#include "core/text.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool read_in(const char *folder, const char *name, char *text, size_t size)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return ll_read_text(path, text, size) > 0;
}

/* Version 2 writes "QUOTA PERIOD" or "max PERIOD"; version 1 has two files, and -1 for none. */
static double quota_of(const char *folder)
{
    char text[64];
    double quota = 0, period = 0;
    if (read_in(folder, "cpu.max", text, sizeof text)) {
        const char *rest = ll_parse_decimal(text, &quota);
        if (rest)
            ll_parse_decimal(rest, &period);
    } else if (read_in(folder, "cpu.cfs_quota_us", text, sizeof text) &&
               ll_parse_decimal(text, &quota) &&
               read_in(folder, "cpu.cfs_period_us", text, sizeof text)) {
        ll_parse_decimal(text, &period);
    }
    return period > 0 ? quota / period : 0;
}

static double tighter(double a, double b)
{
    return a > 0 && (b <= 0 || a < b) ? a : b;
}

/* Walks up to the mount point, which is all that a container sees of its own group. */
static double quota_along(const char *root, const char *mount, char *group)
{
    double quota = 0;
    for (;;) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s", root, mount, group);
        quota = tighter(quota, quota_of(folder));
        char *slash = strrchr(group, '/');
        if (!slash)
            return quota;
        *slash = '\0';
    }
}

static bool lists_cpu(char *controllers)
{
    for (char *name; (name = strsep(&controllers, ","));)
        if (!strcmp(name, "cpu"))
            return true;
    return false;
}

double ll_host_quota(const char *root)
{
    char text[4096], *rest = text;
    if (!read_in(root, "proc/self/cgroup", text, sizeof text))
        return 0;
    double quota = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line)
            continue;
        if (!*controllers)
            quota = tighter(quota, quota_along(root, "/sys/fs/cgroup", line));
        else if (lists_cpu(controllers))
            quota = tighter(quota, quota_along(root, "/sys/fs/cgroup/cpu", line));
    }
    return quota;
}

int ll_host_cores(void)
{
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0)
        return CPU_COUNT(&set);
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}
