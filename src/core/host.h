/* How much processor this process may use. */
#ifndef LULL_CORE_HOST_H
#define LULL_CORE_HOST_H

/* The tightest CPU quota on this process's cgroup or any above it, in cores; 0 if there is none.
 * `root` is put before /proc and /sys: "" for this machine, or a folder with a recorded one. */
double ll_host_quota(const char *root);

/* The cores in this thread's affinity mask. */
int ll_host_cores(void);

#endif
