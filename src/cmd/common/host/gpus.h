/* The host's NVIDIA GPUs, the CPUs near each, and which of them a process will use. */
#ifndef LULL_CMD_COMMON_HOST_GPUS_H
#define LULL_CMD_COMMON_HOST_GPUS_H

#include "cmd/common/host/cpus.h"

enum { LL_MOST_GPUS = 64, LL_PCI_NVIDIA = 0x10de, LL_PCI_DISPLAY = 0x03 };

struct ll_gpu {
    char bus_id[24];
    char model[64], uuid[48]; /* "" where the driver does not say */
    unsigned device_id;       /* on the PCI bus: equal for GPUs of one model */
    int numa_node;            /* -1 if unknown */
    cpu_set_t near;           /* empty if unknown */
};

struct ll_gpus {
    int count;
    struct ll_gpu gpu[LL_MOST_GPUS]; /* in the order of the bus */
};

/* Reads /sys, /proc and /dev under `root`, without starting the driver. */
void ll_gpus_read(const char *root, struct ll_gpus *gpus);
void ll_gpus_sort(struct ll_gpus *gpus);

/* What the environment says about the choice of GPU. */
struct ll_gpu_request {
    const char *visible; /* CUDA_VISIBLE_DEVICES, or NULL */
    const char *order;   /* CUDA_DEVICE_ORDER, or NULL */
    int local_rank;      /* -1 outside a launcher */
};
struct ll_gpu_request ll_gpu_request(void);

/* Fills `chosen` with indices into `gpus`: the one GPU of a rank, or else every visible one in
 * CUDA's order. Returns their count, which is at least 1, or a negative errno. */
int ll_gpus_choose(const struct ll_gpus *gpus, const struct ll_gpu_request *request,
                   int chosen[LL_MOST_GPUS]);

/* The CPUs of `allowed` that are near the chosen GPUs. Returns a negative errno if none is. */
int ll_gpus_near_cpus(const struct ll_gpus *gpus, const struct ll_gpu_request *request,
                      const cpu_set_t *allowed, cpu_set_t *near);

#endif
