/* `lull bench`: picks the benchmark. */
#include "cmd/common/cli.h"

#include "cmd/common/children/preload.h"

#include <string.h>

static const char usage[] =
    "Usage: lull bench wait|mpi|threads|atomics [OPTION...]\n\n"
    "  wait     ways of waiting for GPU kernels of several lengths\n"
    "  mpi      an MPI program that waits in several ways, without and with Lull\n"
    "  threads  an OpenMP program alone and beside copies: stock, passive and with Lull\n"
    "  atomics  remote atomics, puts and gets: each API's plain loop beside Lull's engine\n\n"
    "Each has its own --help. Lull runs with the LULL_* variables and the config file in force.\n";

int cli_bench(char **args)
{
    static const struct cli_option none[] = {{0}};
    struct cli_parser parser = {.command = "bench", .usage = usage, .options = none, .args = args};
    if (cli_next(&parser) == CLI_END)
        cli_bad_usage(&parser, "name a benchmark: wait, mpi, threads or atomics");
    const char *name = *parser.args++;
    ll_preload_drop_hook(); /* Runs without Lull must be so where a site preloads it too. */
    if (!strcmp(name, "wait"))
        return cli_bench_wait(parser.args);
    if (!strcmp(name, "mpi"))
        return cli_bench_mpi(parser.args);
    if (!strcmp(name, "threads"))
        return cli_bench_threads(parser.args);
    if (!strcmp(name, "atomics"))
        return cli_bench_atomics(parser.args);
    cli_bad_usage(&parser, "the benchmark must be wait, mpi, threads or atomics, not '%.60s'",
                  name);
}
