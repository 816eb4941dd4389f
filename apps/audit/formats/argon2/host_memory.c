/* How much more memory this process can use without swapping or being killed. */
#include "formats/argon2/host_memory.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const struct hierarchy {
    const char *marker; /* in /proc/self/cgroup, before the path */
    const char *mount, *limit, *usage, *reclaimable;
} hierarchies[] = {
    {"0::", "", "memory.max", "memory.current", "inactive_file "},
    {":memory:", "/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_inactive_file "},
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Gives what follows `key` on the first line of a file that has it. */
static bool read_after(const char *folder, const char *name, const char *key, char rest[PATH_MAX])
{
    char path[3 * PATH_MAX], line[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const char *found = NULL;
    while (!found && fgets(line, sizeof line, file))
        found = strstr(line, key);
    fclose(file);
    if (found) {
        found += strlen(key);
        snprintf(rest, PATH_MAX, "%.*s", (int)strcspn(found, "\n"), found);
    }
    return found;
}

static uint64_t read_number(const char *folder, const char *name, const char *key, uint64_t absent)
{
    char text[PATH_MAX], *end;
    if (!read_after(folder, name, key, text))
        return absent;
    uint64_t number = strtoull(text, &end, 10);
    return end == text ? absent : number;
}

static uint64_t room_in_cgroups(const char *root, const struct hierarchy *hierarchy)
{
    char group[PATH_MAX], folder[2 * PATH_MAX];
    uint64_t room = UINT64_MAX;
    if (!read_after(root, "proc/self/cgroup", hierarchy->marker, group))
        return room;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s", root, hierarchy->mount, group);
        uint64_t limit = read_number(folder, hierarchy->limit, "", UINT64_MAX);
        uint64_t used = read_number(folder, hierarchy->usage, "", 0);
        used -= least(used, read_number(folder, "memory.stat", hierarchy->reclaimable, 0));
        room = least(room, limit - least(limit, used));
    }
    return room;
}

static uint64_t room_in_address_space(const char *root)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    uint64_t used = read_number(root, "proc/self/status", "VmSize:", 0) << 10;
    return limit.rlim_cur - least(limit.rlim_cur, used);
}

uint64_t audit_host_memory(const char *root)
{
    uint64_t whole_kib = (uint64_t)sysconf(_SC_PHYS_PAGES) * (sysconf(_SC_PAGESIZE) >> 10);
    uint64_t room = read_number(root, "proc/meminfo", "MemAvailable:", whole_kib) << 10;
    for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++)
        room = least(room, room_in_cgroups(root, &hierarchies[i]));
    return least(room, room_in_address_space(root));
}
