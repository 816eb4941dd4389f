/* The kernel's settings that bear on speed. */
#include "cmd/doctor/gather.h"

#include "base/clock.h"
#include "base/host.h"
#include "cmd/common/host/files.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>

#define CPUS "%s/sys/devices/system/cpu"
#define RDMA "%s/sys/class/infiniband"

static void read_cpus(const char *root, struct ll_host_facts *host)
{
    char text[16384], list[4096];
    cpu_set_t online;
    ll_file_text(list, sizeof list, CPUS "/online", root);
    host->online = ll_cpus_parse(list, &online) ? CPU_COUNT(&online) : -1;
    if (CPU_COUNT(&host->allowed))
        return;
    if (!*root && sched_getaffinity(0, sizeof host->allowed, &host->allowed) == 0)
        return;
    ll_file_text(text, sizeof text, "%s/proc/self/status", root);
    if (!ll_field(text, "Cpus_allowed_list", list, sizeof list))
        host->allowed = online;
    else if (ll_cpus_parse(list, &host->allowed) && host->online > 0)
        CPU_AND(&host->allowed, &host->allowed, &online);
}

static void read_power(const char *root, int cpu, struct ll_host_facts *host)
{
    ll_file_text(host->governor, sizeof host->governor, CPUS "/cpu%d/cpufreq/scaling_governor",
                 root, cpu);
    ll_file_text(host->frequency_driver, sizeof host->frequency_driver,
                 CPUS "/cpu%d/cpufreq/scaling_driver", root, cpu);
    host->idle_exit = -1;
    char name[sizeof host->deepest_idle];
    for (int i = 0;
         ll_file_text(name, sizeof name, CPUS "/cpu%d/cpuidle/state%d/name", root, cpu, i); i++) {
        int64_t us = ll_file_number(CPUS "/cpu%d/cpuidle/state%d/latency", root, cpu, i);
        if (ll_file_number(CPUS "/cpu%d/cpuidle/state%d/disable", root, cpu, i) > 0)
            continue;
        ll_names_add(host->idle_states, name);
        if (us >= 0 && us < INT_MAX && us * LL_US > host->idle_exit) {
            host->idle_exit = us * LL_US;
            memcpy(host->deepest_idle, name, sizeof name);
        }
    }
}

static void read_rdma(const char *root, struct ll_host_facts *host)
{
    char path[PATH_MAX], state[32];
    snprintf(path, sizeof path, RDMA, root);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (struct dirent *entry; (entry = readdir(folder));)
        for (int port = 1;
             ll_file_text(state, sizeof state, "%s/%s/ports/%d/state", path, entry->d_name, port);
             port++)
            if (strstr(state, ": ACTIVE"))
                ll_names_add(host->rdma_devices, entry->d_name);
    closedir(folder);
}

void ll_gather_host(const char *root, struct ll_host_facts *host)
{
    read_cpus(root, host);
    int first = 0;
    while (first < CPU_SETSIZE - 1 && !CPU_ISSET(first, &host->allowed))
        first++;
    read_power(root, first, host);
    read_rdma(root, host);
    host->quota = ll_host_quota(root);
    host->autogroups = ll_host_autogroups(root);
    host->timer_slack = ll_file_number("%s/proc/self/timerslack_ns", root);
    struct statvfs shm;
    bool sized = !*root && statvfs("/dev/shm", &shm) == 0 && shm.f_blocks;
    host->shm_bytes = sized ? (int64_t)(shm.f_blocks * shm.f_frsize) : -1;
}
