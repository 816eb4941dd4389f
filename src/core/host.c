/* How much processor this process may use. */
#include "core/host.h"

#include "core/text.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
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

struct limit {
    double quota;
    char folder[PATH_MAX];
};

/* Walks up to the mount point, which is all that a container sees of its own group. */
static void tighten(struct limit *limit, const char *root, const char *mount, char *group)
{
    for (;;) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s", root, mount, group);
        double quota = quota_of(folder);
        if (quota > 0 && (limit->quota <= 0 || quota < limit->quota)) {
            limit->quota = quota;
            memcpy(limit->folder, folder, sizeof folder);
        }
        char *slash = strrchr(group, '/');
        if (!slash)
            return;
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

static void find_limit(struct limit *limit, const char *root)
{
    limit->quota = 0;
    char text[4096], *rest = text;
    if (!read_in(root, "proc/self/cgroup", text, sizeof text))
        return;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line)
            continue;
        if (!*controllers)
            tighten(limit, root, "/sys/fs/cgroup", line);
        else if (lists_cpu(controllers))
            tighten(limit, root, "/sys/fs/cgroup/cpu", line);
    }
}

double ll_host_quota(const char *root)
{
    struct limit limit;
    find_limit(&limit, root);
    return limit.quota;
}

static int64_t field(const char *text, const char *name)
{
    const char *at = strstr(text, name);
    return at ? strtoll(at + strlen(name), NULL, 10) : 0;
}

struct ll_throttling ll_host_throttling(const char *root)
{
    struct limit limit;
    char text[1024] = "";
    find_limit(&limit, root);
    if (limit.quota > 0)
        read_in(limit.folder, "cpu.stat", text, sizeof text);
    return (struct ll_throttling){field(text, "nr_throttled"),
                                  field(text, "throttled_time") +
                                      field(text, "throttled_usec") * 1000};
}

int ll_host_cores(void)
{
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0)
        return CPU_COUNT(&set);
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}
