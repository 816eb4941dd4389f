/* The few lines that say what Lull did for a job. */
#include "cmd/run/summary.h"

#include "base/clock.h"

#define LONG_POLLING (250 * LL_MS)

struct totals {
    int processes, ranks, unfinished, world, off, pollers, unrecorded;
    const struct ll_process *most_polled;
    uint32_t runtimes;
    int64_t waits, waited, given_back, oversleeps;
    int64_t worst_process_delay, worst_wait_delay;
    int64_t guard_trials, guard_harm_ppm, guard_napped, guard_capped, guard_spun;
    int64_t passed[LL_MOST_LABELS];
};

static void add(struct totals *sum, const struct ll_process *process)
{
    const struct ll_tally *tally = &process->tally;
    sum->waits += tally->waits;
    sum->waited += tally->waited;
    sum->given_back += tally->given_back;
    sum->oversleeps += tally->oversleeps;
    sum->unrecorded += process->unrecorded;
    for (int reason = 0; reason < LL_MOST_LABELS; reason++)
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
    sum->off += process->settings.value[LL_SET_WAIT] == LL_MODE_OFF &&
                !process->settings.value[LL_SET_DISABLE];
    sum->runtimes |= process->runtimes;
    sum->worst_process_delay = ll_max(sum->worst_process_delay, tally->delay);
    sum->worst_wait_delay = ll_max(sum->worst_wait_delay, process->most_delay);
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

static void print_waiting(FILE *out, const struct ll_job *job, const struct totals *sum,
                          int64_t wall)
{
    fprintf(out, "lull: %d process%s (%s", sum->processes, plural(sum->processes, "es"),
            ll_labels_list(&job->runtimes, sum->runtimes).text);
    fprintf(out, ") ran %s, waited %s in %lld wait%s, and gave back %s of CPU time\n",
            ll_time_label(wall).text, ll_time_label(sum->waited).text, (long long)sum->waits,
            plural(sum->waits, "s"), ll_time_label(sum->given_back).text);
}

static void print_cost(FILE *out, const struct totals *sum)
{
    if (!sum->worst_process_delay && !sum->oversleeps)
        return;
    fprintf(out, "lull: waking late cost a process about %s at most, and a single wait %s",
            ll_time_label(sum->worst_process_delay).text,
            ll_time_label(sum->worst_wait_delay).text);
    if (sum->oversleeps)
        fprintf(out, "; %lld wait%s ended sooner than Lull expected", (long long)sum->oversleeps,
                plural(sum->oversleeps, "s"));
    fputc('\n', out);
}

static void print_guard(FILE *out, const struct totals *sum)
{
    if (sum->guard_napped || sum->guard_capped) {
        fprintf(out, "lull: the program's own work ran up to %.1f%% slower after a sleep, so Lull",
                (double)sum->guard_harm_ppm * 100 / LL_PPM);
        if (sum->guard_napped)
            fprintf(out, " slept in short pieces in %lld wait%s%s", (long long)sum->guard_napped,
                    plural(sum->guard_napped, "s"), sum->guard_capped ? " and" : "");
        if (sum->guard_capped)
            fprintf(out, " stayed awake for %s in %lld wait%s", ll_time_label(sum->guard_spun).text,
                    (long long)sum->guard_capped, plural(sum->guard_capped, "s"));
        fputc('\n', out);
    } else if (sum->guard_trials) {
        fprintf(out,
                "lull: compared the program's speed with and without sleeps %lld time%s, and did "
                "not have to sleep less\n",
                (long long)sum->guard_trials, plural(sum->guard_trials, "s"));
    }
}

static void print_polling(FILE *out, const struct totals *sum)
{
    const struct ll_process *process = sum->most_polled;
    fprintf(out, "lull: %s %d spun for %s in a polling loop of its own",
            process->world ? "rank" : "process", process->world ? process->rank : process->pid,
            ll_time_label(process->polled).text);
    if (sum->pollers > 1)
        fprintf(out, ", as did %d more", sum->pollers - 1);
    fputs("; if that loop does no other work, --poll-loops always lets it sleep\n", out);
}

bool ll_summary_print(FILE *out, const struct ll_whole_job *whole, int64_t wall)
{
    const struct ll_job *job = &whole->job;
    struct totals sum = {0};
    for (int i = 0; i < whole->count; i++)
        if (whole->processes[i].pid && whole->processes[i].runtimes)
            add(&sum, &whole->processes[i]);
    if (!sum.processes)
        return false;
    print_waiting(out, job, &sum, wall);
    if (sum.off == sum.processes && !sum.given_back) {
        fputs("lull: every call was passed through to its runtime unchanged, because wait is off\n",
              out);
    } else {
        print_cost(out, &sum);
        print_guard(out, &sum);
    }
    if (sum.most_polled)
        print_polling(out, &sum);
    if (job->moves)
        fprintf(out, "lull: evened out the ranks over the cores, by moving one %u time%s\n",
                (unsigned)job->moves, plural(job->moves, "s"));
    if (sum.unrecorded)
        fprintf(out, "lull: %d process%s could not create a profile in the output folder\n",
                sum.unrecorded, plural(sum.unrecorded, "es"));
    for (int reason = 0; reason < LL_MOST_LABELS; reason++)
        if (sum.passed[reason])
            fprintf(out, "lull: passed through %lld call%s: %s\n", (long long)sum.passed[reason],
                    plural(sum.passed[reason], "s"),
                    ll_labels_list(&job->reasons, 1U << reason).text);
    if (sum.unfinished)
        fprintf(out, "lull: %d of %d ranks ended without finalizing\n", sum.unfinished, sum.ranks);
    if (sum.ranks < sum.world)
        fprintf(out,
                "lull: this covers %d of %d ranks; the rest ran on other hosts or without Lull, or "
                "never finished starting\n",
                sum.ranks, sum.world);
    return true;
}
