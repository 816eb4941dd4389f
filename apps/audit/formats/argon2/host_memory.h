/* How much more memory this process can use without swapping or being killed. */
#ifndef AUDIT_FORMATS_ARGON2_HOST_MEMORY_H
#define AUDIT_FORMATS_ARGON2_HOST_MEMORY_H

#include <stdint.h>

/* The least that the machine, the process's cgroups and its address space allow. `root` is put
 * before /proc and /sys: "" for this machine, or a folder with a recorded one. */
uint64_t audit_host_memory(const char *root);

#endif
