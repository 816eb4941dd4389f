/* What the doctor learns about a host. Gathering fills this in; judging reads nothing else. */
#ifndef LULL_CMD_DOCTOR_FACTS_H
#define LULL_CMD_DOCTOR_FACTS_H

#include "base/sleep.h"
#include "cmd/common/host/gpus.h"
#include "cmd/common/host/names.h"

#include <stdint.h>

/* Throughout, a number is -1 and a text is "" where the host does not say. */
struct ll_host_facts {
    cpu_set_t allowed;
    int online;
    double quota; /* in cores; 0 if there is none */
    int runnable; /* other threads on the allowed CPUs: the fewest in several looks */
    bool autogroups;
    char governor[32], frequency_driver[32];
    char idle_states[LL_NAMES_SIZE], deepest_idle[32]; /* those enabled */
    int64_t idle_exit, timer_slack;                    /* ns */
    int64_t shm_bytes;
    char rdma_devices[LL_NAMES_SIZE]; /* those with an active port */
};

struct ll_topology_facts {
    int packages, numa_nodes, cores, cpus; /* all 0 if hwloc gave none */
};

/* The variables that bear on a finding. */
enum ll_variable {
    LL_FI_PROVIDER,
    LL_UCX_TLS,
    LL_UCX_NET_DEVICES,
    LL_OMPI_BTL,
    LL_OMPI_PML,
    LL_CVAR_NOLOCAL,
    LL_CVAR_NO_LOCAL,
    LL_MPICH_NOLOCAL,
    LL_MPICH_NO_LOCAL,
    LL_OMP_NUM_THREADS,
    LL_OMP_WAIT_POLICY,
    LL_GOMP_SPINCOUNT,
    LL_KMP_BLOCKTIME,
    LL_KMP_LIBRARY,
    LL_OPENBLAS_THREAD_TIMEOUT,
    LL_VARIABLE_COUNT
};
extern const char *const ll_variable_names[LL_VARIABLE_COUNT];

struct ll_library_facts {
    char launcher[96]; /* what `mpiexec` on the path belongs to */
    char open_mpi_version[32];
    char mpich_version[32], mpich_device[32], mpich_configure[4096];
    char providers[LL_NAMES_SIZE];  /* libfabric's, whatever FI_PROVIDER says */
    char transports[LL_NAMES_SIZE]; /* UCX's, whatever UCX_TLS says */
};

/* A library with a pool of threads that spin. */
struct ll_pool_library {
    const char *runtime;
    const char *remedy; /* NULL if it is within Lull's reach */
    char path[256];
};

/* A process that has loaded one, and its threads that did not sleep while they were watched. */
struct ll_busy_pool {
    int pid, threads;
    char program[32];
    struct ll_pool_library library;
};

enum { LL_MOST_POOL_ROWS = 16 };

struct ll_pool_facts {
    int installed_count, busy_count;
    struct ll_pool_library installed[LL_MOST_POOL_ROWS];
    struct ll_busy_pool busy[LL_MOST_POOL_ROWS];
};

struct ll_late_sleep {
    enum ll_sleep_call call;
    int64_t length, median, worst; /* ns */
    int samples;
};

/* The time of some work after a sleep, over its time after a spin of the same length. */
struct ll_work_after_sleep {
    int cpu; /* -1 for wherever the scheduler likes */
    int64_t length;
    double ratio, ratio_low; /* the median and the lower quartile of the pairs */
    int pairs;
};

enum { LL_MOST_SLEEP_ROWS = 24, LL_MOST_GAPS = 12, LL_GAP_SIZE = 400 };

struct ll_sleep_facts {
    int late_count, after_count;
    struct ll_late_sleep late[LL_MOST_SLEEP_ROWS];
    struct ll_work_after_sleep after[LL_MOST_SLEEP_ROWS];
};

struct ll_facts {
    struct ll_host_facts host;
    struct ll_topology_facts topology;
    struct ll_gpus gpus;
    struct ll_gpu_request gpu_request;
    int planned_ranks, launched_ranks;       /* on this host; below 1 if unknown */
    const char *variable[LL_VARIABLE_COUNT]; /* NULL if unset */
    struct ll_library_facts libraries;
    struct ll_pool_facts pools;
    struct ll_sleep_facts sleeps;
    int gap_count;
    char gaps[LL_MOST_GAPS][LL_GAP_SIZE]; /* what could not be checked, and why */
};

#endif
