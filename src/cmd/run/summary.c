/* The few lines that say what Lull did for a job. */
#include "cmd/run/summary.h"

#include "base/clock.h"

#define LONG_POLLING (250 * LL_MS)

static const char *const api_names[LL_API_COUNT] = {
    [LL_API_LIBRARY] = "lull_wait", [LL_API_CUDA] = "CUDA",       [LL_API_OPENCL] = "OpenCL",
    [LL_API_MPI] = "MPI",           [LL_API_SHMEM] = "OpenSHMEM",
};

static const char *const pass_reasons[LL_PASS_COUNT] = {
    [LL_PASS_DEVICE_SLEEPS] = "the runtime already slept in them",
    [LL_PASS_DEVICE_UNREACHED] = "the runtime spun in them, in a loop that is out of reach",
    [LL_PASS_MPI_UNREACHED] = "this MPI's progress loop is out of reach",
    [LL_PASS_MPI_UNKNOWN] = "MPI_Init and all after it, since Lull does not know this MPI's ABI",
    [LL_PASS_SHMEM_UNREACHED] = "this OpenSHMEM's progress loop is out of reach",
    [LL_PASS_SHMEM_CALLOC] = "waking late in shmem_calloc could wipe out other PEs' writes",
};

struct totals {
    int processes, ranks, unfinished, world, off, pollers;
    const struct ll_process *most_polled;
    unsigned apis;
    int64_t waits, waited, given_back, oversleeps;
    int64_t worst_process_delay, worst_wait_delay;
    int64_t guard_trials, guard_harm_ppm, guard_napped, guard_capped, guard_spun;
    bool guard_on;
    int64_t passed[LL_PASS_COUNT];
};

static void add(struct totals *sum, const struct ll_process *process)
{
    int64_t delay = 0;
    for (int api = 0; api < LL_API_COUNT; api++) {
        const struct ll_tally *tally = &process->tally[api];
        sum->waits += tally->waits;
        sum->waited += tally->waited;
        sum->given_back += tally->given_back;
        sum->oversleeps += tally->oversleeps;
        delay += tally->delay;
    }
    for (int reason = 0; reason < LL_PASS_COUNT; reason++)
        sum->passed[reason] += process->passed[reason];
    sum->processes++;
    sum->ranks += process->world > 0;
    sum->unfinished += process->world > 0 && !process->finished;
    if (process->polled >= LONG_POLLING) {
        sum->pollers++;
        if (!sum->most_polled || process->polled > sum->most_polled->polled)
            sum->most_polled = process;
    }
    sum->world = (int)ll_max(sum->world, process->world);
    sum->off += process->settings.value[LL_SET_WAIT] == LL_MODE_OFF;
    sum->apis |= process->apis;
    sum->worst_process_delay = ll_max(sum->worst_process_delay, delay);
    sum->worst_wait_delay = ll_max(sum->worst_wait_delay, process->most_delay);
    sum->guard_on |= process->settings.value[LL_SET_GUARD];
    sum->guard_trials += process->guard.trials;
    sum->guard_harm_ppm = ll_max(sum->guard_harm_ppm, process->guard.harm_ppm);
    sum->guard_napped += process->guard.napped;
    sum->guard_capped += process->guard.capped;
    sum->guard_spun += process->guard.spun;
}

static const char *plural(int64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

static void print_waiting(FILE *out, const struct totals *sum, int64_t wall)
{
    fprintf(out, "lull: %d process%s (", sum->processes, plural(sum->processes, "es"));
    for (unsigned api = 0, named = 0; api < LL_API_COUNT; api++)
        if (sum->apis >> api & 1)
            fprintf(out, "%s%s", named++ ? ", " : "", api_names[api]);
    fprintf(out, ") ran %s, waited %s in %lld wait%s, and gave back %s of CPU time\n",
            ll_time_label(wall).text, ll_time_label(sum->waited).text, (long long)sum->waits,
            plural(sum->waits, "s"), ll_time_label(sum->given_back).text);
}

static void print_cost(FILE *out, const struct totals *sum)
{
    fprintf(out, "lull: most delay added: about %s to a process, %s to a wait; %lld oversleep%s\n",
            ll_time_label(sum->worst_process_delay).text, ll_time_label(sum->worst_wait_delay).text,
            (long long)sum->oversleeps, plural(sum->oversleeps, "s"));
}

static void print_guard(FILE *out, const struct totals *sum)
{
    fputs("lull: guard: ", out);
    if (sum->guard_napped || sum->guard_capped) {
        fprintf(out, "sleeping slowed some cycles by up to %.1f%%",
                (double)sum->guard_harm_ppm * 100 / LL_PPM);
        if (sum->guard_napped)
            fprintf(out, "; %lld wait%s slept in short naps", (long long)sum->guard_napped,
                    plural(sum->guard_napped, "s"));
        if (sum->guard_capped)
            fprintf(out, "; %lld wait%s spun for %s instead", (long long)sum->guard_capped,
                    plural(sum->guard_capped, "s"), ll_time_label(sum->guard_spun).text);
    } else if (sum->guard_trials) {
        fprintf(out, "no sleep had to be limited after %lld trial%s", (long long)sum->guard_trials,
                plural(sum->guard_trials, "s"));
    } else {
        fputs(sum->guard_on ? "no trial was needed" : "off", out);
    }
    fputc('\n', out);
}

static void print_polling(FILE *out, const struct totals *sum)
{
    const struct ll_process *process = sum->most_polled;
    fprintf(out, "lull: %s %d spun for %s in a polling loop that was not shown to be idle",
            process->world ? "rank" : "process", process->world ? process->rank : process->pid,
            ll_time_label(process->polled).text);
    if (sum->pollers > 1)
        fprintf(out, ", as did %d more", sum->pollers - 1);
    fputs("; if it only waits, --poll-loops always lets it sleep\n", out);
}

bool ll_summary_print(FILE *out, const struct ll_job *job, int64_t wall)
{
    struct totals sum = {0};
    for (int i = 0; i < ll_job_process_count(job); i++)
        if (job->process[i].pid && job->process[i].apis)
            add(&sum, &job->process[i]);
    if (!sum.processes)
        return false;
    print_waiting(out, &sum, wall);
    if (sum.off == sum.processes && !sum.given_back) {
        fputs("lull: every call was passed through, because wait is off\n", out);
    } else {
        print_cost(out, &sum);
        print_guard(out, &sum);
    }
    if (sum.most_polled)
        print_polling(out, &sum);
    if (job->moves)
        fprintf(out, "lull: evened out ranks that shared cores, with %u move%s\n",
                (unsigned)job->moves, plural(job->moves, "s"));
    if (sum.passed[LL_PASS_UNRECORDED])
        fprintf(out, "lull: %lld process%s could not create a profile in the output folder\n",
                (long long)sum.passed[LL_PASS_UNRECORDED],
                plural(sum.passed[LL_PASS_UNRECORDED], "es"));
    for (int reason = 0; reason < LL_PASS_COUNT; reason++)
        if (sum.passed[reason] && pass_reasons[reason])
            fprintf(out, "lull: passed through %lld call%s: %s\n", (long long)sum.passed[reason],
                    plural(sum.passed[reason], "s"), pass_reasons[reason]);
    if (sum.unfinished)
        fprintf(out, "lull: %d of %d ranks ended without finalizing\n", sum.unfinished, sum.ranks);
    if (sum.ranks < sum.world)
        fprintf(out,
                "lull: this covers %d of %d ranks; the rest ran on other hosts or without Lull, or "
                "never finished starting\n",
                sum.ranks, sum.world);
    return true;
}
