/* How much processor and memory this process may use. */
#include "base/host.h"

#include "base/aside.h"
#include "base/text.h"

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

/* 1 for a CPU cgroup other than the root. Version 1's root has shares too, but only it has the
 * third file. */
static double is_cpu_group(const char *folder)
{
    char text[32];
    return read_in(folder, "cpu.weight", text, sizeof text) ||
           (read_in(folder, "cpu.shares", text, sizeof text) &&
            !read_in(folder, "cgroup.sane_behavior", text, sizeof text));
}

static int64_t field(const char *text, const char *name)
{
    const char *at = strstr(text, name);
    return at ? strtoll(at + strlen(name), NULL, 10) : 0;
}

/* Files that the group has read count as used, but give way to a program's own memory. */
static double room_of(const char *folder)
{
    static const char *const versions[][3] = {
        {"memory.max", "memory.current", "\ninactive_file"},
        {"memory.limit_in_bytes", "memory.usage_in_bytes", "\ntotal_inactive_file"}};
    char text[4096];
    double most, used;
    for (int v = 0; v < 2; v++) {
        if (!read_in(folder, versions[v][0], text, sizeof text) || !ll_parse_decimal(text, &most) ||
            !read_in(folder, versions[v][1], text, sizeof text) || !ll_parse_decimal(text, &used))
            continue;
        if (read_in(folder, "memory.stat", text, sizeof text))
            used -= (double)field(text, versions[v][2]);
        return most > used ? most - used : 1;
    }
    return 0;
}

/* The lowest value, other than 0, that a group or any above it has. */
struct limit {
    const char *controller;
    double (*read)(const char *folder);
    double value;
    char folder[PATH_MAX];
};

/* Walks up to the mount point, which is all that a container sees of its own group. */
static void tighten(struct limit *limit, const char *root, const char *mount, char *group)
{
    for (;;) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, mount, group);
        double value = limit->read(folder);
        if (value > 0 && (limit->value <= 0 || value < limit->value)) {
            limit->value = value;
            memcpy(limit->folder, folder, sizeof folder);
        }
        char *slash = strrchr(group, '/');
        if (!slash)
            return;
        *slash = '\0';
    }
}

static bool lists(char *controllers, const char *wanted)
{
    for (char *name; (name = strsep(&controllers, ","));)
        if (!strcmp(name, wanted))
            return true;
    return false;
}

static void find_limit(struct limit *limit, const char *root)
{
    char text[4096], *rest = text;
    if (!read_in(root, "proc/self/cgroup", text, sizeof text))
        return;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line)
            continue;
        if (!*controllers)
            tighten(limit, root, "", line);
        else if (lists(controllers, limit->controller))
            tighten(limit, root, limit->controller, line);
    }
}

struct question {
    const char *root;
    double (*read)(const char *folder);
    double answer;
};

static void ask_cpu_groups(void *context)
{
    struct question *question = context;
    struct limit limit = {.controller = "cpu", .read = question->read};
    find_limit(&limit, question->root);
    question->answer = limit.value;
}

double ll_host_quota(const char *root)
{
    struct question question = {.root = root, .read = quota_of};
    ll_aside(ask_cpu_groups, &question);
    return question.answer;
}

struct ll_throttling ll_host_throttling(const char *root)
{
    struct limit limit = {.controller = "cpu", .read = quota_of};
    char text[1024] = "";
    find_limit(&limit, root);
    if (limit.value > 0)
        read_in(limit.folder, "cpu.stat", text, sizeof text);
    return (struct ll_throttling){field(text, "nr_throttled"),
                                  field(text, "throttled_time") +
                                      field(text, "throttled_usec") * 1000};
}

static void ask_autogroups(void *context)
{
    struct question *question = context;
    char text[8];
    if (read_in(question->root, "proc/sys/kernel/sched_autogroup_enabled", text, sizeof text) &&
        *text == '1') {
        ask_cpu_groups(question);
        question->answer = question->answer <= 0; /* A CPU cgroup overrides them. */
    }
}

bool ll_host_autogroups(const char *root)
{
    struct question question = {.root = root, .read = is_cpu_group};
    ll_aside(ask_autogroups, &question);
    return question.answer > 0;
}

int ll_host_cores(void)
{
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0)
        return CPU_COUNT(&set);
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

uint64_t ll_host_free_memory(const char *root)
{
    struct limit limit = {.controller = "memory", .read = room_of};
    find_limit(&limit, root);
    char text[4096] = "";
    read_in(root, "proc/meminfo", text, sizeof text);
    uint64_t available = (uint64_t)field(text, "MemAvailable:") * 1024;
    if (!available)
        available = (uint64_t)sysconf(_SC_AVPHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return limit.value > 0 && limit.value < (double)available ? (uint64_t)limit.value : available;
}
