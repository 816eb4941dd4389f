/* `--bind gpu`: pinning this process, and so the command, near its GPU. */
#ifndef LULL_CMD_RUN_BIND_H
#define LULL_CMD_RUN_BIND_H

/* Reads the /sys, /proc and /dev that lie under `root`, which is "" for this host's own.
 * Returns 0, or a negative errno with the affinity left as it was. */
int ll_bind_near_gpu_under(const char *root);

#endif
