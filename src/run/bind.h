/* `--bind gpu`: pinning this process, and so the command, near its GPU. */
#ifndef LULL_RUN_BIND_H
#define LULL_RUN_BIND_H

/* Returns 0, or a negative errno with the affinity left as it was. */
int ll_bind_near_gpu(void);

/* The same, with the /sys, /proc and /dev that lie under `root`. */
int ll_bind_near_gpu_under(const char *root);

#endif
