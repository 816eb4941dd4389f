/* Counting the threads that compete for the allowed CPUs. The load average would not do: it lags
 * by a minute, covers the whole host, and includes threads that wait for a disk. */
#include "cmd/doctor/gather.h"

#include "base/clock.h"
#include "cmd/common/host/files.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BETWEEN_LOOKS (40 * LL_MS)
#define TIME_ALLOWED (600 * LL_MS)
enum { LOOKS = 6, STATE_FIELD = 3, CPU_FIELD = 39 }; /* as numbered in proc(5) */

static bool runs_on(const char *stat, const cpu_set_t *cpus)
{
    const char *field = strrchr(stat, ')'); /* The name before it may hold anything. */
    if (!field || strncmp(field, ") R", 3) != 0)
        return false;
    for (int i = STATE_FIELD; field && i <= CPU_FIELD; i++)
        field = strchr(field + 1, ' ');
    long cpu = field ? strtol(field, NULL, 10) : -1;
    return cpu >= 0 && cpu < CPU_SETSIZE && CPU_ISSET(cpu, cpus);
}

static int count_in_process(const char *root, const char *pid, const cpu_set_t *cpus)
{
    char path[PATH_MAX], stat[1024];
    snprintf(path, sizeof path, "%s/proc/%s/task", root, pid);
    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    int count = 0;
    for (struct dirent *entry; (entry = readdir(folder));)
        count += isdigit((unsigned char)entry->d_name[0]) &&
                 ll_file_text(stat, sizeof stat, "%s/%s/stat", path, entry->d_name) &&
                 runs_on(stat, cpus);
    closedir(folder);
    return count;
}

/* Returns -1 if the deadline cuts it short. */
static int count_on_cpus(const char *root, const cpu_set_t *cpus, int64_t deadline)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/proc", root);
    DIR *folder = opendir(path);
    if (!folder)
        return -1;
    int count = 0;
    for (struct dirent *entry; count >= 0 && (entry = readdir(folder));) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (ll_now() > deadline)
            count = -1;
        else if (pid > 0 && (*root || pid != getpid()))
            count += count_in_process(root, entry->d_name, cpus);
    }
    closedir(folder);
    return count;
}

/* This count includes the threads of other containers, and the reader. */
static int count_on_host(const char *root)
{
    char text[128];
    ll_file_text(text, sizeof text, "%s/proc/loadavg", root);
    const char *start = strchr(text, '/');
    while (start && start > text && start[-1] != ' ')
        start--;
    return start ? (int)ll_clamp(strtol(start, NULL, 10), 1, INT_MAX) - 1 : -1;
}

int ll_count_runnable(const char *root, const struct ll_host_facts *host)
{
    bool whole_host = CPU_COUNT(&host->allowed) == host->online;
    int64_t deadline = ll_now() + TIME_ALLOWED;
    int fewest = -1;
    for (int look = 0; look < (*root ? 1 : LOOKS) && fewest != 0; look++) {
        if (look)
            ll_sleep_until(LL_SLEEP_AUTO, ll_now() + BETWEEN_LOOKS);
        int count = whole_host ? count_on_host(root) : -1;
        if (count < 0)
            count = count_on_cpus(root, &host->allowed, deadline);
        if (count < 0)
            break;
        if (fewest < 0 || count < fewest)
            fewest = count;
    }
    return fewest;
}
