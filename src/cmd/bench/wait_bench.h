/* Ways of waiting for a GPU kernel, measured side by side on this machine. Each way is a process
 * of its own running gpu-load, and they take turns. */
#ifndef LULL_CMD_BENCH_WAIT_BENCH_H
#define LULL_CMD_BENCH_WAIT_BENCH_H

#include "cmd/common/children/process.h"

#include <stdbool.h>

enum wait_way { WAY_STOCK, WAY_LULL, WAY_BLOCKING, WAY_JOHN, WAY_COUNT };
extern const char *const wait_way_names[WAY_COUNT];
enum { WAIT_MOST_LENGTHS = 16, WAIT_MOST_RUNS = 1000 };

struct wait_bench {
    const char *api;
    bool used; /* Lull has learnt from an earlier case */
    char device[256];
    double rounds_per_ns;
    bool running[WAY_COUNT];
    struct ll_process_handle process[WAY_COUNT];
};

struct wait_case {
    int64_t lengths[WAIT_MOST_LENGTHS]; /* several are mixed in random order */
    int length_count;
    bool shares_core; /* with a CPU worker */
    int runs;
    int64_t turn; /* how long each way runs at a time */
};

/* Medians over the runs. */
struct wait_figures {
    double cycle_s;
    double speed;  /* as a share of the stock wait's, alone on its core, in the same run */
    double cpu;    /* in cores */
    double worker; /* the CPU worker's speed as a share of its own alone */
};

/* These return 0 or a negative errno. `api` is "cuda" or "opencl". */
int wait_bench_open(struct wait_bench *bench, const char *api);
int wait_bench_measure(struct wait_bench *bench, const struct wait_case *test,
                       struct wait_figures figures[WAY_COUNT]);
void wait_bench_close(struct wait_bench *bench);

#endif
