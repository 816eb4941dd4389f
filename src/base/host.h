/* How much processor and memory this process may use. */
#ifndef LULL_BASE_HOST_H
#define LULL_BASE_HOST_H

#include <stdbool.h>
#include <stdint.h>

/* The tightest CPU quota on this process's cgroup or any above it, in cores; 0 if there is none.
 * `root` is put before /proc and /sys: "" for this machine, or a folder with a recorded one. */
double ll_host_quota(const char *root);

/* How often, and for how long, that quota has stopped its cgroup so far. */
struct ll_throttling {
    int64_t periods, ns;
};
struct ll_throttling ll_host_throttling(const char *root);

/* Whether the kernel schedules each session that starts here as a group of its own: see sched(7).
 * A yield seldom gives the core to a thread of another group. */
bool ll_host_autogroups(const char *root);

/* The cores in this thread's affinity mask. */
int ll_host_cores(void);

/* The bytes that this process could still take without swapping or passing a cgroup's limit. */
uint64_t ll_host_free_memory(const char *root);

#endif
