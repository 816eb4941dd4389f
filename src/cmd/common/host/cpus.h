/* Sets of logical CPUs, in the kernel's notation: "0-3,8". */
#ifndef LULL_CMD_COMMON_HOST_CPUS_H
#define LULL_CMD_COMMON_HOST_CPUS_H

#include <sched.h>
#include <stdbool.h>

/* False, with an empty set, unless `text` lists at least one CPU and all are below CPU_SETSIZE. */
bool ll_cpus_parse(const char *text, cpu_set_t *cpus);

struct ll_cpus_label {
    char text[CPU_SETSIZE * 4]; /* room for any set */
};
struct ll_cpus_label ll_cpus_label(const cpu_set_t *cpus);

/* How many CPUs are in both. */
int ll_cpus_shared(const cpu_set_t *a, const cpu_set_t *b);

/* Keeps this process to its first `cores` CPUs. Returns how many it then has. */
int ll_cpus_confine(int cores);

#endif
