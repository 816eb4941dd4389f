/* The few lines that say what Lull did for a job. */
#include "run/summary.h"

#include "core/clock.h"

static const char *const api_names[LL_API_COUNT] = {
    [LL_API_LIBRARY] = "lull_wait", [LL_API_CUDA] = "CUDA",       [LL_API_OPENCL] = "OpenCL",
    [LL_API_MPI] = "MPI",           [LL_API_SHMEM] = "OpenSHMEM",
};

static const char *const pass_reasons[LL_PASS_COUNT] = {
    [LL_PASS_CUDA_CAPTURE] = "a CUDA stream capture was in progress",
    [LL_PASS_CUDA_UNTRACKED] = "this CUDA driver offered nothing to poll for them",
    [LL_PASS_OPENCL_CHEAP] = "this OpenCL runtime was not seen to spin",
    [LL_PASS_OPENCL_NO_EVENT] = "the OpenCL queue refused a marker",
    [LL_PASS_MPI_UNREACHED] = "this MPI's progress loop is out of reach, and they cannot be polled",
    [LL_PASS_MPI_UNKNOWN] = "MPI_Init and all after it, since Lull does not know this MPI's ABI",
    [LL_PASS_SHMEM_UNREACHED] = "this OpenSHMEM's progress loop is out of reach",
    [LL_PASS_SHMEM_CALLOC] = "waking late in shmem_calloc could wipe out other PEs' writes",
};

struct totals {
    int processes, ranks, world, off;
    unsigned apis;
    int64_t waits, waited, given_back, oversleeps;
    int64_t worst_process_delay, worst_wait_delay;
    int64_t guard_trials, guard_cap, guard_harm_ppm;
    bool guard_on, guard_naps;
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
    sum->world = (int)ll_max(sum->world, process->world);
    sum->off += process->settings.value[LL_SET_WAIT] == LL_MODE_OFF;
    sum->apis |= process->apis;
    sum->worst_process_delay = ll_max(sum->worst_process_delay, delay);
    sum->worst_wait_delay = ll_max(sum->worst_wait_delay, process->most_delay);
    sum->guard_on |= process->settings.value[LL_SET_GUARD];
    sum->guard_trials += process->guard_trials;
    sum->guard_naps |= process->guard_naps;
    sum->guard_cap = ll_min(sum->guard_cap, process->guard_cap);
    sum->guard_harm_ppm = ll_max(sum->guard_harm_ppm, process->guard_harm_ppm);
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
    double harm = (double)sum->guard_harm_ppm * 100 / LL_PPM;
    if (sum->guard_cap != LL_FOREVER)
        fprintf(out,
                "lull: guard: sleeping slowed each cycle by %.1f%%, so it is capped at %s a wait\n",
                harm, ll_time_label(sum->guard_cap).text);
    else if (sum->guard_naps)
        fprintf(out,
                "lull: guard: long sleeps slowed each cycle by %.1f%%, so they are cut into short "
                "naps\n",
                harm);
    else if (sum->guard_trials)
        fprintf(out, "lull: guard: sleeping did no harm in %lld trial%s\n",
                (long long)sum->guard_trials, plural(sum->guard_trials, "s"));
    else
        fprintf(out, "lull: guard: %s\n", sum->guard_on ? "no trial was called for" : "off");
}

bool ll_summary_print(FILE *out, const struct ll_job *job, int64_t wall)
{
    struct totals sum = {.guard_cap = LL_FOREVER};
    for (int i = 0; i < ll_job_process_count(job); i++)
        if (job->process[i].pid && job->process[i].apis)
            add(&sum, &job->process[i]);
    if (!sum.processes)
        return false;
    print_waiting(out, &sum, wall);
    if (sum.off == sum.processes && !sum.given_back)
        fputs("lull: every call was passed through, because wait is off\n", out);
    else
        print_cost(out, &sum);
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
    if (sum.ranks < sum.world)
        fprintf(out,
                "lull: this covers %d of %d ranks; the rest ran on other hosts or without Lull\n",
                sum.ranks, sum.world);
    return true;
}
