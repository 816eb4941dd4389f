/* mpi_load without and with Lull, in interleaved pairs, on whichever MPI the user names. */
#include "cmd/bench/mpi_bench.h"

#include "base/clock.h"
#include "base/error.h"
#include "cmd/common/children/paths.h"
#include "cmd/common/children/process.h"
#include "cmd/common/children/scratch.h"
#include "cmd/common/host/cpus.h"
#include "cmd/common/statistics/stats.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE (300 * LL_S)
#define PINGPONG_TRIPS "1000000"

const struct mpi_case mpi_cases[MPI_CASE_COUNT] = {
    {"pingpong", false, METRIC_ONE_WAY}, {"bsp", true, METRIC_WALL},
    {"farm", true, METRIC_WALL},         {"poll", true, METRIC_WALL},
    {"idle", true, METRIC_CPU},          {"idle-recv", true, METRIC_CPU},
    {"idle-probe", true, METRIC_CPU},    {"wake", false, METRIC_LATENCY},
};

/* Open MPI refuses root and extra ranks unless told, and would bind ranks outside the mask. */
static void allow_open_mpi(void)
{
    setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 0);
    setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 0);
    setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", 0);
    setenv("OMPI_MCA_hwloc_base_binding_policy", "none", 0);
    setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe", 0);
    setenv("PRTE_MCA_hwloc_default_binding_policy", "none", 0);
}

static int name_launcher(struct mpi_bench *bench)
{
    char text[512];
    int status = ll_process_capture((char *[]){(char *)bench->mpiexec, "--version", NULL}, text,
                                    sizeof text, PATIENCE);
    const char *version =
        !strncmp(text, "HYDRA", strlen("HYDRA")) ? strpbrk(text, "0123456789") : NULL;
    const char *line = version ? version : text;
    snprintf(bench->launcher, sizeof bench->launcher, "%s%.*s", version ? "MPICH " : "",
             (int)strcspn(line, "\n"), line);
    return status == -ECHILD ? 0 : status;
}

int mpi_bench_open(struct mpi_bench *bench)
{
    char source[PATH_MAX], output[64];
    int status = ll_path_of_part("mpi_load.c", source);
    status = status ? status : name_launcher(bench);
    status = status ? status : ll_scratch_make(bench->folder);
    if (status)
        return status;
    snprintf(bench->program, sizeof bench->program, "%s/mpi_load", bench->folder);
    char *compile[] = {(char *)bench->mpicc, "-O2", source, "-o", bench->program, NULL};
    status = ll_process_capture(compile, output, sizeof output, PATIENCE);
    if (status)
        mpi_bench_close(bench);
    allow_open_mpi();
    bench->cores = ll_cpus_confine(bench->cores);
    return status;
}

void mpi_bench_close(const struct mpi_bench *bench)
{
    ll_scratch_remove(bench->folder);
}

struct result {
    double value;
    unsigned long long checksum;
};

static int run_once(const struct mpi_bench *bench, const struct mpi_case *test, bool with_lull,
                    struct result *result)
{
    static const char *const fields[] = {[METRIC_WALL] = " wall=",
                                         [METRIC_CPU] = " cpu=",
                                         [METRIC_ONE_WAY] = " wall=",
                                         [METRIC_LATENCY] = " latency="};
    char self[PATH_MAX], ranks[16], output[4096];
    snprintf(ranks, sizeof ranks, "%d", test->crowded ? bench->ranks : 2);
    char *command[] = {self,
                       "run",
                       "--quiet",
                       "--",
                       (char *)bench->mpiexec,
                       "-n",
                       ranks,
                       (char *)bench->program,
                       (char *)test->mode,
                       test->metric == METRIC_ONE_WAY ? PINGPONG_TRIPS : NULL,
                       NULL};
    int status = ll_path_of_self(self);
    status =
        status ? status
               : ll_process_capture(command + (with_lull ? 0 : 4), output, sizeof output, PATIENCE);
    if (status)
        return status;
    const char *value = strstr(output, fields[test->metric]), *sum = strstr(output, " checksum=");
    if (!value || !sum)
        return ll_fail(EPROTO, "mpi_load printed no result, but '%.200s'", output);
    result->value = strtod(strchr(value, '=') + 1, NULL);
    if (test->metric == METRIC_ONE_WAY)
        result->value /= 2 * strtod(PINGPONG_TRIPS, NULL);
    result->checksum = strtoull(strchr(sum, '=') + 1, NULL, 16);
    return 0;
}

int mpi_bench_measure(const struct mpi_bench *bench, const struct mpi_case *test,
                      struct mpi_figures *figures)
{
    double stock[MPI_MOST_RUNS], lull[MPI_MOST_RUNS], ratio[MPI_MOST_RUNS];
    for (int run = 0; run < bench->runs; run++) {
        struct result pair[2] = {0};
        for (int i = 0; i < 2; i++) {
            int side = (i + run) % 2, status = run_once(bench, test, side, &pair[side]);
            if (status)
                return status;
        }
        if (pair[0].checksum != pair[1].checksum)
            return ll_fail(EPROTO, "%s gave another checksum under Lull", test->mode);
        stock[run] = pair[0].value;
        lull[run] = pair[1].value;
        ratio[run] = lull[run] > 0 ? stock[run] / lull[run] : 0;
    }
    size_t runs = (size_t)bench->runs;
    *figures =
        (struct mpi_figures){ll_median(stock, runs), ll_median(lull, runs), ll_median(ratio, runs)};
    return 0;
}
