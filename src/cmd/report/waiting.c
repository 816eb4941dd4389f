/* The findings on who waited, where, and because of whom. */
#include "cmd/report/findings.h"

#include "base/text.h"
#include "cmd/report/balance.h"
#include "cmd/report/totals.h"

#include <fnmatch.h>

/* Percentages of the time. */
enum { LITTLE = 1, NOTABLE_CAUSE = 5, NOTABLE_GAIN = 5, POOR_BALANCE = 90 };
enum { MOST_CAUSES = 3, MOST_LAUNCHES = 8 };

static int64_t time_in(const struct ll_process_data *process, const char *name)
{
    LL_EACH (call, process->calls)
        if (!strcmp(call->name, name))
            return call->total;
    return 0;
}

/* A profile from Lull 0.3 has no arrival times. There, whoever came last waited least. */
static void name_the_awaited(struct ll_run_finding *finding, const struct ll_run_data *run,
                             const struct ll_process_data *waiter, int64_t waited)
{
    const struct profile_peer *peer = NULL;
    const struct ll_process_data *last = waiter;
    LL_EACH (each, waiter->peers)
        peer = !peer || each->waited > peer->waited ? each : peer;
    LL_EACH (process, run->processes)
        if (process->actor.launch == waiter->actor.launch && process->waiting < last->waiting)
            last = process;
    if (peer && peer->waited * 2 > waited)
        ll_finding_say(finding, ", mostly for rank %lld", (long long)peer->rank);
    else if (last->waiting * 2 < waiter->waiting)
        ll_finding_say(finding, ", probably for rank %d, which waited least", last->actor.rank);
}

/* Unless the call's other sites have other late ranks. */
static void name_the_late(struct ll_run_finding *finding, const struct ll_run_data *run,
                          const struct ll_process_data *waiter, const struct profile_call *call)
{
    const struct ll_site *first = NULL;
    int64_t all = 0, late = 0;
    LL_EACH (site, run->sites) {
        if (site->launch != waiter->actor.launch || strcmp(site->source->call, call->name) != 0)
            continue;
        first = first ? first : site;
        ll_add_up(&all, site->total);
        ll_add_up(&late, site->late_rank == first->late_rank ? site->late : 0);
    }
    if (first && first->late_rank != waiter->actor.rank && late > all / 4 * 3)
        ll_finding_say(finding,
                       first->is_indirect ? ", mostly because of rank %d" : ", mostly for rank %d",
                       first->late_rank);
}

static bool find_waiter(ll_run_findings *findings, const struct ll_run_data *run)
{
    const struct profile_call *top = NULL;
    LL_EACH (call, run->calls)
        top = !top && call->class != PROFILE_OTHER ? call : top;
    if (!top || !run->processes.items || ll_percent(run->waiting, run->process_time) < LITTLE)
        return false;
    const struct ll_process_data *waiter = run->processes.items;
    LL_EACH (process, run->processes)
        if (time_in(process, top->name) > time_in(waiter, top->name))
            waiter = process;
    int64_t own = time_in(waiter, top->name);
    struct ll_run_finding *finding = ll_finding_add(
        findings, "waiting", "",
        "%.0f%% of the time went into waiting, most of all in %s: %s waited %s there",
        ll_percent(run->waiting, run->process_time), top->name, ll_process_label(run, waiter).text,
        ll_time_label(own).text);
    bool on_peers = !fnmatch("MPI_*", top->name, 0) || !fnmatch("shmem_*", top->name, 0);
    if (!on_peers && run->kernels.count)
        ll_finding_say(finding, ", for the device, where %s ran longest", run->kernels.items->name);
    else if (!on_peers)
        ll_finding_say(finding, ", for the device");
    else if (run->sites.count)
        name_the_late(finding, run, waiter, top);
    else
        name_the_awaited(finding, run, waiter, own);
    ll_finding_say(finding, ".");
    return true;
}

static bool is_clear(const struct ll_site *site)
{
    return site->late_rank >= 0 && site->late >= site->total / 3 &&
           site->late / 2 >= site->next_late;
}

/* The sites are in order of their time, so a rank's first is its worst. */
static void add_cause(ll_run_findings *findings, const struct ll_run_data *run,
                      const struct ll_process_data *process, int64_t whole)
{
    const struct ll_site *worst = NULL;
    int64_t late = 0;
    int sites = 0;
    LL_EACH (site, run->sites) {
        if (site->launch != process->actor.launch || site->late_rank != process->actor.rank ||
            !is_clear(site))
            continue;
        worst = worst ? worst : site;
        ll_add_up(&late, site->late);
        sites++;
    }
    if (!worst || ll_percent(late, whole) < NOTABLE_CAUSE)
        return;
    struct ll_run_finding *finding = ll_finding_add(
        findings, "root-cause", "Look at what that rank does before it gets there.",
        "%s came late, which cost the other ranks %s of waiting in all, %sin %s%s%.200s.",
        ll_process_label(run, process).text, ll_time_label(late).text,
        sites > 1 ? "most of it " : "", worst->source->call, *worst->source->label ? " at " : "",
        worst->source->label);
    if (worst->is_indirect)
        ll_finding_say(finding, " Some of them waited for ranks that it had held up.");
    finding->launch = process->actor.launch;
    *LL_ADD(finding->ranks) = process->actor.rank;
}

static int by_caused(const void *a, const void *b)
{
    int64_t x = (*(const struct ll_process_data *const *)a)->caused;
    int64_t y = (*(const struct ll_process_data *const *)b)->caused;
    return (x < y) - (x > y);
}

static void find_causes(ll_run_findings *findings, const struct ll_run_data *run,
                        const struct ll_launch *launch)
{
    LL_LIST(const struct ll_process_data *) worst = {0};
    for (int i = 0; i < launch->count; i++)
        *LL_ADD(worst) = &launch->processes[i];
    LL_SORT(worst, by_caused);
    int64_t whole = ll_min(launch->runtime, LL_FOREVER / launch->count) * launch->count;
    for (size_t i = 0; i < worst.count && i < MOST_CAUSES; i++)
        add_cause(findings, run, worst.items[i], whole);
    free(worst.items);
}

static void find_imbalance(ll_run_findings *findings, const struct ll_run_data *run,
                           const struct ll_launch *launch)
{
    double gain = ll_percent(ll_balance_gain(launch), launch->runtime);
    if (gain < NOTABLE_GAIN || 100 * ll_load_balance(launch) >= POOR_BALANCE)
        return;
    struct ll_run_finding *finding = ll_finding_add(
        findings, "imbalance", "Spread the work more evenly over the ranks.", "The work");
    if (run->launches.count > 1)
        ll_finding_say(finding, " of launch %d", launch->number);
    ll_finding_say(
        finding,
        " is uneven: rank %d worked for %s and the average rank for %s, a load balance of "
        "%.0f%%. Perfect balance would save %s, or %.0f%% of the run.",
        launch->busiest, ll_time_label(launch->most_useful).text,
        ll_time_label(launch->mean_useful).text, 100 * ll_load_balance(launch),
        ll_time_label(ll_balance_gain(launch)).text, gain);
    finding->launch = launch->number;
    *LL_ADD(finding->ranks) = launch->busiest;
}

void ll_find_waiting(ll_run_findings *findings, const struct ll_run_data *run)
{
    bool waited = find_waiter(findings, run);
    size_t before = findings->count;
    LL_EACH (launch, run->launches) {
        if (findings->count - before >= MOST_LAUNCHES * (MOST_CAUSES + 1))
            break;
        if (waited)
            find_causes(findings, run, launch);
        /* Ranks that never communicate wait for the slowest in Finalize, or simply end. */
        if (waited || ll_percent(ll_balance_gain(launch), run->wall) >= NOTABLE_GAIN)
            find_imbalance(findings, run, launch);
    }
    if (!waited && findings->count == before)
        ll_finding_add(findings, "little-waiting",
                       "Profile the program's own code, with perf for example.",
                       "Under %d%% of the time went into waiting.", LITTLE);
}
