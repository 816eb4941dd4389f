/* The rank that each site, and each process, waited for in the end. */
#include "cmd/report/causes.h"

#include "base/clock.h"
#include "cmd/report/lateness.h"
#include "cmd/report/totals.h"

enum { ROOTS_KEPT = 8, FEWEST_SAMPLES = 3, UNASKED = -2 };
/* A site has a late rank if one is behind this much of its time, and this much more than any other.
 */
#define LATE_SHARE 0.25
#define LATE_LEAD 1.25

/* Samples for each process, of which few are not 0. */
struct tally {
    int64_t *samples;
    ll_ranks used;
};

static void tally_add(struct tally *tally, int process)
{
    if (process >= 0 && !tally->samples[process]++)
        *LL_ADD(tally->used) = process;
}

struct share {
    int process;
    int64_t samples;
};

/* Takes out the largest; its `process` is -1 if there is none. */
static struct share tally_take(struct tally *tally)
{
    struct share best = {-1, 0};
    LL_EACH (process, tally->used)
        if (tally->samples[*process] > best.samples)
            best = (struct share){*process, tally->samples[*process]};
    if (best.samples)
        tally->samples[best.process] = 0;
    return best;
}

static void tally_clear(struct tally *tally)
{
    LL_EACH (process, tally->used)
        tally->samples[*process] = 0;
    tally->used.count = 0;
}

/* The roots of one process's waits for messages. */
struct roots {
    struct share share[ROOTS_KEPT];
    int origin[ROOTS_KEPT];
};

static int64_t samples_for(const struct roots *roots, int process)
{
    for (int i = 0; i < ROOTS_KEPT; i++)
        if (roots->share[i].process == process)
            return roots->share[i].samples;
    return 0;
}

/* In a pipeline, a rank is at work while the next waits for it, and yet is late only because it
 * began late. That shows as a wait of its own that is as long, and that the next did not share.
 * Returns which of the root's waits that is, or -1. */
static int wait_behind(const struct roots *all, int waiter, const struct share *wait)
{
    int behind = -1;
    int64_t most = wait->samples / 2;
    for (int i = 0; i < ROOTS_KEPT; i++) {
        const struct share *own = &all[wait->process].share[i];
        int64_t unshared = own->samples - samples_for(&all[waiter], own->process);
        if (own->process != waiter && unshared > most) {
            most = unshared;
            behind = i;
        }
    }
    return behind;
}

/* A ring of such waits has no origin, and each of its roots stands. */
static int origin_of(struct roots *all, int count, int waiter, int which)
{
    int at = waiter, index = which;
    for (int steps = 0; steps < count; steps++) {
        int behind =
            all[at].origin[index] == UNASKED ? wait_behind(all, at, &all[at].share[index]) : -1;
        if (behind < 0)
            return all[at].origin[index] == UNASKED ? all[at].share[index].process
                                                    : all[at].origin[index];
        at = all[at].share[index].process;
        index = behind;
    }
    return all[waiter].share[which].process;
}

static int by_waiter(const void *a, const void *b)
{
    return ((const struct ll_blame *)a)->waiter - ((const struct ll_blame *)b)->waiter;
}

static int by_site(const void *a, const void *b)
{
    return (int)((const struct ll_blame *)a)->site - (int)((const struct ll_blame *)b)->site;
}

/* The end of the run of blames that `same` finds equal to the first. */
static struct ll_blame *end_of_run(const struct ll_blames *blames, struct ll_blame *first,
                                   int (*same)(const void *, const void *))
{
    struct ll_blame *end = first;
    while (end < blames->items + blames->count && !same(first, end))
        end++;
    return end;
}
#define EACH_RUN(first, end, blames, by)                \
    for (struct ll_blame *first = (blames).items, *end; \
         first && (end = end_of_run(&(blames), first, by)) > first; first = end)

static void trace_origins(struct ll_blames *blames, int count, struct tally *tally)
{
    struct roots *all = ll_or_die(calloc((size_t)count, sizeof *all));
    EACH_RUN (first, end, *blames, by_waiter) {
        for (const struct ll_blame *blame = first; blame < end; blame++)
            tally_add(tally, blame->in_group ? -1 : blame->root);
        for (int i = 0; i < ROOTS_KEPT; i++) {
            all[first->waiter].share[i] = tally_take(tally);
            all[first->waiter].origin[i] = UNASKED;
        }
        tally_clear(tally);
    }
    for (int waiter = 0; waiter < count; waiter++)
        for (int i = 0; i < ROOTS_KEPT && all[waiter].share[i].samples; i++)
            all[waiter].origin[i] = origin_of(all, count, waiter, i);
    LL_EACH (blame, *blames) {
        const struct roots *roots = &all[blame->waiter];
        int i = 0;
        while (i < ROOTS_KEPT &&
               !(roots->share[i].samples && roots->share[i].process == blame->root))
            i++;
        if (!blame->in_group && i < ROOTS_KEPT && roots->origin[i] != blame->waiter)
            blame->root = roots->origin[i];
    }
    free(all);
}

static void judge_site(struct ll_site *site, const struct ll_launch *launch,
                       const struct ll_blame *first, const struct ll_blame *end, int64_t period,
                       struct tally *tally)
{
    /* Waits that never ended, or that Lull cannot follow, have no samples and are nobody's fault.
     */
    double samples = (double)ll_max(end - first, site->total / period);
    for (const struct ll_blame *blame = first; blame < end; blame++)
        tally_add(tally, blame->root);
    struct share best = tally_take(tally), second = tally_take(tally);
    tally_clear(tally);
    if (best.samples < FEWEST_SAMPLES || (double)best.samples < LATE_SHARE * samples ||
        (double)best.samples < LATE_LEAD * (double)second.samples)
        return;
    site->late_rank = launch->processes[best.process].actor.rank;
    site->late = (int64_t)((double)site->total * (double)best.samples / samples);
    site->next_late = (int64_t)((double)site->total * (double)second.samples / samples);
    int64_t indirect = 0;
    for (const struct ll_blame *blame = first; blame < end; blame++)
        indirect += blame->root == best.process && blame->late != best.process;
    site->is_indirect = (double)indirect > LATE_SHARE * (double)best.samples;
}

static void judge_process(const struct ll_launch *launch, const struct ll_blame *first,
                          const struct ll_blame *end, int64_t period, struct tally *tally)
{
    struct ll_process_data *process = &launch->processes[first->waiter];
    for (const struct ll_blame *blame = first; blame < end; blame++) {
        tally_add(tally, blame->late);
        if (blame->root >= 0)
            ll_add_up(&launch->processes[blame->root].caused, period);
    }
    for (struct share next;
         process->awaited.count < LL_MOST_AWAITED && (next = tally_take(tally)).samples;)
        *LL_ADD(process->awaited) =
            (struct ll_awaited){launch->processes[next.process].actor.rank, next.samples * period};
    tally_clear(tally);
}

void ll_causes_find(struct ll_run_data *run, const struct ll_launch *launch,
                    const struct ll_launch_sites *places)
{
    struct ll_blames blames = ll_lateness_sample(launch);
    struct tally tally = {.samples =
                              ll_or_die(calloc((size_t)launch->count, sizeof *tally.samples))};
    LL_SORT(blames, by_waiter);
    trace_origins(&blames, launch->count, &tally);
    EACH_RUN (first, end, blames, by_waiter)
        judge_process(launch, first, end, blames.period, &tally);
    LL_SORT(blames, by_site);
    EACH_RUN (first, end, blames, by_site)
        if (first->site < places->count && places->items[first->site])
            judge_site(&run->sites.items[places->items[first->site] - 1], launch, first, end,
                       blames.period, &tally);
    free(tally.samples);
    free(tally.used.items);
    free(blames.items);
}
