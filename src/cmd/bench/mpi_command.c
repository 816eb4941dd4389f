/* `lull bench mpi`. */
#include "cmd/common/cli.h"

#include "base/text.h"
#include "cmd/bench/mpi_bench.h"
#include "cmd/common/json.h"

#include <lull/lull.h>
#include <string.h>

enum { MPICC, MPIEXEC, CASES, CORES, RANKS, RUNS, JSON };
static const struct cli_option options[] = {
    [MPICC] = {"mpicc", "PROGRAM", "the MPI's C compiler (default: mpicc)"},
    [MPIEXEC] = {"mpiexec", "PROGRAM", "its launcher (default: mpiexec)"},
    [CASES] = {"cases", "A,B,...",
               "some of pingpong, bsp, farm, poll, idle, idle-recv,\nidle-probe and wake"},
    [CORES] = {"cores", "N", "cores to run on (default: 2)"},
    [RANKS] = {"ranks", "N", "ranks in the oversubscribed cases (default: 8)"},
    [RUNS] = {"runs", "N", "pairs of runs for each case (default: 3)"},
    [JSON] = {"json", NULL, "print JSON"},
    {0},
};
static const char usage[] =
    "Usage: lull bench mpi [OPTION...]\n\n"
    "Compiles a small MPI program and runs it without and with Lull, in interleaved pairs.\n"
    "Prints medians, and fails if Lull changes the program's checksum.\n";

static const struct {
    const char *key, *words;
} metrics[] = {[METRIC_WALL] = {"wall", "wall time"},
               [METRIC_CPU] = {"cpu", "CPU time"},
               [METRIC_ONE_WAY] = {"one_way", "one way"},
               [METRIC_LATENCY] = {"latency", "wake-up"}};

static unsigned choose_cases(const struct cli_parser *parser)
{
    unsigned chosen = 0;
    for (char *list = (char *)parser->value, *name; (name = strsep(&list, ","));) {
        int i = 0;
        while (i < MPI_CASE_COUNT && !ll_same_name(ll_trim(name), mpi_cases[i].mode))
            i++;
        if (i == MPI_CASE_COUNT)
            cli_bad_usage(parser, "there is no case '%.60s'", name);
        chosen |= 1U << i;
    }
    return chosen;
}

static void report(const struct mpi_case *test, int ranks, struct mpi_figures figures, json_t *rows)
{
    if (rows) {
        json_array_append_new(rows, json_pack("{ss si ss sf sf sf}", "name", test->mode, "ranks",
                                              ranks, "metric", metrics[test->metric].key, "stock_s",
                                              figures.stock, "lull_s", figures.lull,
                                              "stock_over_lull", figures.ratio));
        return;
    }
    printf("%-11s %5d  %-10s %10s %10s %12.2f\n", test->mode, ranks, metrics[test->metric].words,
           ll_time_label((int64_t)(figures.stock * 1e9)).text,
           ll_time_label((int64_t)(figures.lull * 1e9)).text, figures.ratio);
    fflush(stdout);
}

static int measure(struct mpi_bench *bench, unsigned chosen, json_t *rows)
{
    int status = mpi_bench_open(bench);
    if (status)
        return status;
    if (!rows)
        printf("%s; cores: %d; pairs of runs: %d\n%-11s %5s  %-10s %10s %10s %12s\n",
               bench->launcher, bench->cores, bench->runs, "case", "ranks", "measure", "stock",
               "lull", "stock/lull");
    for (int i = 0; !status && i < MPI_CASE_COUNT; i++) {
        struct mpi_figures figures;
        if (chosen >> i & 1 && !(status = mpi_bench_measure(bench, &mpi_cases[i], &figures)))
            report(&mpi_cases[i], mpi_cases[i].crowded ? bench->ranks : 2, figures, rows);
    }
    mpi_bench_close(bench);
    return status;
}

int cli_bench_mpi(char **args)
{
    struct cli_parser parser = {
        .command = "bench mpi", .usage = usage, .options = options, .args = args};
    struct mpi_bench bench = {
        .mpicc = "mpicc", .mpiexec = "mpiexec", .cores = 2, .ranks = 8, .runs = 3};
    unsigned chosen = ~0U;
    bool json = false;
    for (int index; (index = cli_next_option(&parser)) != CLI_END;) {
        switch (index) {
        case MPICC:
            bench.mpicc = parser.value;
            break;
        case MPIEXEC:
            bench.mpiexec = parser.value;
            break;
        case CASES:
            chosen = choose_cases(&parser);
            break;
        case CORES:
            bench.cores = (int)cli_integer(&parser, index, 1, 1024);
            break;
        case RANKS:
            bench.ranks = (int)cli_integer(&parser, index, 2, 4096);
            break;
        case RUNS:
            bench.runs = (int)cli_integer(&parser, index, 1, MPI_MOST_RUNS);
            break;
        case JSON:
            json = true;
        }
    }
    if (lull_check_settings())
        cli_bad_usage(&parser, "%s", lull_error());
    json_t *rows = json ? json_array() : NULL;
    if (measure(&bench, chosen, rows)) {
        json_decref(rows);
        return cli_error(CLI_FAILED, "%s", lull_error());
    }
    return json ? cli_json_print(json_pack("{si so si si so}", "format", 1, "launcher",
                                           ll_json_text(bench.launcher), "cores", bench.cores,
                                           "runs", bench.runs, "cases", rows))
                : 0;
}
