/* Ways of waiting for a GPU kernel, measured side by side on this machine. */
#include "cmd/bench/wait_bench.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "cmd/common/children/paths.h"
#include "cmd/common/statistics/stats.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE (120 * LL_S)

const char *const wait_way_names[WAY_COUNT] = {"stock", "lull", "blocking", "john"};

/* A way that stops answering has usually said why on its way out. */
static int read_answer(struct wait_bench *bench, enum wait_way way, char *line, size_t size,
                       int64_t deadline)
{
    int status = ll_process_read_line(&bench->process[way], line, size, deadline);
    if (!status)
        return 0;
    bench->running[way] = false;
    int ending = ll_process_finish(&bench->process[way], ll_now() + LL_S);
    return ending ? ending : status;
}

static int start_way(struct wait_bench *bench, const char *api, enum wait_way way)
{
    char self[PATH_MAX], load[PATH_MAX], rate[64];
    int status = ll_path_of_self(self);
    status = status ? status : ll_path_of_part("gpu-load", load);
    char *command[] = {self,
                       "run",
                       "--quiet",
                       "--",
                       load,
                       (char *)api,
                       (char *)wait_way_names[way == WAY_LULL ? WAY_STOCK : way],
                       NULL};
    status = status ? status
                    : ll_process_start(&bench->process[way], command + (way == WAY_LULL ? 0 : 4));
    if (status)
        return status;
    bench->running[way] = true;
    status = read_answer(bench, way, bench->device, sizeof bench->device, ll_now() + PATIENCE);
    if (status || way != WAY_STOCK)
        return status;
    ll_process_send(&bench->process[way], "calibrate\n");
    status = read_answer(bench, way, rate, sizeof rate, ll_now() + PATIENCE);
    bench->rounds_per_ns = strtod(rate, NULL);
    return status;
}

int wait_bench_open(struct wait_bench *bench, const char *api)
{
    *bench = (struct wait_bench){.api = api};
    int status = 0;
    for (int way = 0; !status && way < WAY_COUNT; way++)
        if (way != WAY_BLOCKING || !strcmp(api, "cuda"))
            status = start_way(bench, api, way);
    if (status)
        wait_bench_close(bench);
    return status;
}

void wait_bench_close(struct wait_bench *bench)
{
    for (int way = 0; way < WAY_COUNT; way++)
        if (bench->running[way])
            ll_process_finish(&bench->process[way], ll_now() + PATIENCE);
    memset(bench->running, 0, sizeof bench->running);
}

/* Does arithmetic until `fd` has input or `deadline` passes; returns the pieces done a second. */
static double work_until(int fd, int64_t deadline)
{
    volatile uint64_t sink = 0;
    int64_t start = ll_now(), pieces = 0;
    do {
        uint64_t x = sink;
        for (int i = 0; i < 100000; i++)
            x = ll_hash(x, (uint64_t)i);
        sink = x;
        pieces++;
    } while (poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) <= 0 && ll_now() < deadline);
    return (double)pieces / ll_seconds(ll_now() - start);
}

struct turn {
    double cycle_s, cpu, worker_rate;
};

static int take_turn(struct wait_bench *bench, enum wait_way way, const struct wait_case *test,
                     int core, struct turn *turn)
{
    int64_t total = 0;
    for (int i = 0; i < test->length_count; i++)
        total += test->lengths[i];
    int64_t cycles = ll_max(1, test->turn * test->length_count / ll_max(1, total));
    char line[512];
    int used =
        snprintf(line, sizeof line, "%lld %.9g %d", (long long)cycles, bench->rounds_per_ns, core);
    for (int i = 0; i < test->length_count; i++)
        used +=
            snprintf(line + used, sizeof line - (size_t)used, " %lld", (long long)test->lengths[i]);
    snprintf(line + used, sizeof line - (size_t)used, "\n");

    int64_t deadline = ll_now() + PATIENCE + 20 * (test->turn + total);
    ll_process_send(&bench->process[way], line); /* A failure shows in the reading. */
    turn->worker_rate = core < 0 ? 0 : work_until(bench->process[way].channel, deadline);
    int status = read_answer(bench, way, line, sizeof line, deadline);
    if (status)
        return status;
    char *rest;
    double wall = strtod(line, &rest);
    turn->cycle_s = wall * 1e-9 / (double)cycles;
    turn->cpu = strtod(rest, NULL) / wall;
    return wall > 0 ? 0 : ll_fail(EPROTO, "gpu-load answered '%.60s'", line);
}

struct samples {
    double cycle_s[WAIT_MOST_RUNS], speed[WAIT_MOST_RUNS], cpu[WAIT_MOST_RUNS];
    double worker[WAIT_MOST_RUNS];
};

static int take_run(struct wait_bench *bench, const struct wait_case *test, int core, int run,
                    struct samples samples[WAY_COUNT])
{
    struct turn turns[WAY_COUNT] = {0}, alone = {0};
    int status = core < 0 ? 0 : take_turn(bench, WAY_STOCK, test, -1, &alone);
    double worker_alone = core < 0 ? 1 : work_until(-1, ll_now() + test->turn);
    for (int i = 0; !status && i < WAY_COUNT; i++) {
        int way = (i + run) % WAY_COUNT;
        if (bench->running[way])
            status = take_turn(bench, way, test, core, &turns[way]);
    }
    for (int way = 0; !status && way < WAY_COUNT; way++) {
        if (!bench->running[way])
            continue;
        samples[way].cycle_s[run] = turns[way].cycle_s;
        samples[way].speed[run] =
            (core < 0 ? turns[WAY_STOCK] : alone).cycle_s / turns[way].cycle_s;
        samples[way].cpu[run] = turns[way].cpu;
        samples[way].worker[run] = turns[way].worker_rate / worker_alone;
    }
    return status;
}

/* All cases launch one kernel, so each would otherwise start as a mix with the one before. */
static int restart_lull(struct wait_bench *bench)
{
    bench->running[WAY_LULL] = false;
    int status = ll_process_finish(&bench->process[WAY_LULL], ll_now() + PATIENCE);
    return status ? status : start_way(bench, bench->api, WAY_LULL);
}

int wait_bench_measure(struct wait_bench *bench, const struct wait_case *test,
                       struct wait_figures figures[WAY_COUNT])
{
    static struct samples samples[WAY_COUNT];
    int status = bench->used ? restart_lull(bench) : 0;
    if (status)
        return status;
    bench->used = true;
    cpu_set_t before, one;
    int core =
        test->shares_core && !sched_getaffinity(0, sizeof before, &before) ? sched_getcpu() : -1;
    if (core >= 0) {
        CPU_ZERO(&one);
        CPU_SET(core, &one);
        sched_setaffinity(0, sizeof one, &one);
    }
    /* Run 0 is taken twice: the first time warms every way up. */
    status = take_run(bench, test, core, 0, samples);
    for (int run = 0; !status && run < test->runs; run++)
        status = take_run(bench, test, core, run, samples);
    if (core >= 0)
        sched_setaffinity(0, sizeof before, &before);
    size_t runs = (size_t)test->runs;
    for (int way = 0; !status && way < WAY_COUNT; way++)
        figures[way] = (struct wait_figures){
            ll_median(samples[way].cycle_s, runs), ll_median(samples[way].speed, runs),
            ll_median(samples[way].cpu, runs), ll_median(samples[way].worker, runs)};
    return status;
}
