/* openmp_load as it is, with OpenMP's passive setting and with Lull, in interleaved rounds. */
#ifndef LULL_CMD_BENCH_THREADS_BENCH_H
#define LULL_CMD_BENCH_THREADS_BENCH_H

#include <limits.h>

enum { THREADS_MOST_RUNS = 1000, THREADS_CASE_COUNT = 4 };
enum threads_way { WAY_STOCK, WAY_PASSIVE, WAY_LULL, WAY_COUNT };

struct threads_case {
    const char *name;
    int copies;
    const char *arguments[3];
};
extern const struct threads_case threads_cases[THREADS_CASE_COUNT];

struct threads_bench {
    const char *cc;
    int cores, runs;
    char folder[PATH_MAX], program[PATH_MAX + 16];
};

/* Medians over the rounds, in seconds, of the mean over the copies. */
struct threads_figures {
    double wall[WAY_COUNT], cpu[WAY_COUNT];
};

/* Fill the first three fields first. Confines this process to `cores` cores, lowering that number
 * if it has fewer. These return 0 or a negative errno. */
int threads_bench_open(struct threads_bench *bench);
int threads_bench_measure(const struct threads_bench *bench, const struct threads_case *test,
                          struct threads_figures *figures);
void threads_bench_close(const struct threads_bench *bench);

#endif
