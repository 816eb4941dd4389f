/* mpi_load without and with Lull, in interleaved pairs, on whichever MPI the user names. */
#ifndef LULL_CMD_BENCH_MPI_BENCH_H
#define LULL_CMD_BENCH_MPI_BENCH_H

#include <limits.h>
#include <stdbool.h>

enum { MPI_MOST_RUNS = 1000 };

enum mpi_metric { METRIC_WALL, METRIC_CPU, METRIC_ONE_WAY, METRIC_LATENCY };

struct mpi_case {
    const char *mode;
    bool crowded; /* many ranks, rather than two */
    enum mpi_metric metric;
};
enum { MPI_CASE_COUNT = 8 };
extern const struct mpi_case mpi_cases[MPI_CASE_COUNT];

struct mpi_bench {
    const char *mpicc, *mpiexec;
    int cores, ranks, runs;
    char launcher[128]; /* what mpiexec calls itself */
    char folder[PATH_MAX], program[PATH_MAX + 16];
};

/* Medians in seconds, and the median of each pair's stock / lull. */
struct mpi_figures {
    double stock, lull, ratio;
};

/* Fill the first five fields first. Confines this process to `cores` cores, lowering that number
 * if it has fewer. These return 0 or a negative errno. */
int mpi_bench_open(struct mpi_bench *bench);
int mpi_bench_measure(const struct mpi_bench *bench, const struct mpi_case *test,
                      struct mpi_figures *figures);
void mpi_bench_close(const struct mpi_bench *bench);

#endif
