/* openmp_load as it is, with OpenMP's passive setting and with Lull, in interleaved rounds. */
#include "cmd/bench/threads_bench.h"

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
enum { MOST_COPIES = 4, SUM_SIZE = 40 };

const struct threads_case threads_cases[THREADS_CASE_COUNT] = {
    {"alone", 1, {"1", "0", "5000"}},
    {"two", 2, {"1", "0", "2000"}},
    {"four", MOST_COPIES, {"1", "0", "1500"}},
    {"burst", 1, {"10", "10000", "60"}},
};

int threads_bench_open(struct threads_bench *bench)
{
    /* Lull would respect these, and all three ways would be the same. */
    static const char *const settings[] = {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "KMP_BLOCKTIME",
                                           "KMP_LIBRARY"};
    char source[PATH_MAX], output[64];
    int status = ll_path_of_part("openmp_load.c", source);
    status = status ? status : ll_scratch_make(bench->folder);
    if (status)
        return status;
    snprintf(bench->program, sizeof bench->program, "%s/openmp_load", bench->folder);
    char *compile[] = {(char *)bench->cc, "-O2", "-fopenmp", source, "-o", bench->program, NULL};
    status = ll_process_capture(compile, output, sizeof output, PATIENCE);
    if (status)
        threads_bench_close(bench);
    for (size_t i = 0; i < LL_COUNT(settings); i++)
        unsetenv(settings[i]);
    bench->cores = ll_cpus_confine(bench->cores);
    return status;
}

void threads_bench_close(const struct threads_bench *bench)
{
    ll_scratch_remove(bench->folder);
}

static int start_copy(const struct threads_bench *bench, const struct threads_case *test,
                      enum threads_way way, struct ll_process_handle *copy)
{
    char self[PATH_MAX];
    const char *const before[WAY_COUNT][5] = {[WAY_PASSIVE] = {"env", "OMP_WAIT_POLICY=passive"},
                                              [WAY_LULL] = {self, "run", "--quiet", "--"}};
    char *command[LL_COUNT(*before) + 1 + LL_COUNT(test->arguments)] = {0}, **next = command;
    for (const char *const *word = before[way]; *word; word++)
        *next++ = (char *)*word;
    *next++ = (char *)bench->program;
    memcpy(next, test->arguments, sizeof test->arguments);
    int status = ll_path_of_self(self);
    return status ? status : ll_process_start(copy, command);
}

struct result {
    double wall, cpu;
};

/* `sum` is empty until the first copy has given one. */
static int finish_copy(struct ll_process_handle *copy, struct result *result, char sum[SUM_SIZE])
{
    char line[128] = "";
    int64_t deadline = ll_now() + PATIENCE;
    ll_process_read_line(copy, line, sizeof line, deadline);
    int status = ll_process_finish(copy, deadline);
    if (status)
        return status;
    const char *wall = strstr(line, "wall="), *cpu = strstr(line, "cpu="),
               *own = strstr(line, "sum=");
    if (!wall || !cpu || !own)
        return ll_fail(EPROTO, "openmp_load printed no result, but '%s'", line);
    if (!*sum)
        snprintf(sum, SUM_SIZE, "%s", own);
    if (strcmp(sum, own) != 0)
        return ll_fail(EPROTO, "openmp_load gave both %s and %s", sum, own);
    result->wall += strtod(strchr(wall, '=') + 1, NULL);
    result->cpu += strtod(strchr(cpu, '=') + 1, NULL);
    return 0;
}

static int run_copies(const struct threads_bench *bench, const struct threads_case *test,
                      enum threads_way way, struct result *result, char sum[SUM_SIZE])
{
    struct ll_process_handle copies[MOST_COPIES];
    int started = 0, status = 0;
    while (started < test->copies && !(status = start_copy(bench, test, way, &copies[started])))
        started++;
    for (int i = 0; i < started; i++) {
        int ended = finish_copy(&copies[i], result, sum);
        status = status ? status : ended;
    }
    return status;
}

int threads_bench_measure(const struct threads_bench *bench, const struct threads_case *test,
                          struct threads_figures *figures)
{
    double wall[WAY_COUNT][THREADS_MOST_RUNS], cpu[WAY_COUNT][THREADS_MOST_RUNS];
    char sum[SUM_SIZE] = "";
    for (int run = 0; run < bench->runs; run++) {
        for (int i = 0; i < WAY_COUNT; i++) {
            enum threads_way way = (enum threads_way)((i + run) % WAY_COUNT);
            struct result result = {0};
            int status = run_copies(bench, test, way, &result, sum);
            if (status)
                return status;
            wall[way][run] = result.wall / test->copies;
            cpu[way][run] = result.cpu / test->copies;
        }
    }
    for (int way = 0; way < WAY_COUNT; way++) {
        figures->wall[way] = ll_median(wall[way], (size_t)bench->runs);
        figures->cpu[way] = ll_median(cpu[way], (size_t)bench->runs);
    }
    return 0;
}
