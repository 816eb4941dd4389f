/* What a run's profiles mean. */
#include "cmd/report/findings.h"

#include "base/clock.h"
#include "base/text.h"
#include "cmd/report/totals.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Below this share of the time, a cause is not worth naming. */
#define NOTABLE 0.1

__attribute__((format(printf, 4, 5))) static void add(ll_run_findings *findings, const char *id,
                                                      const char *advice, const char *format, ...)
{
    struct ll_run_finding *finding = LL_ADD(*findings);
    finding->id = id;
    finding->advice = advice;
    va_list args;
    va_start(args, format);
    vsnprintf(finding->message, sizeof finding->message, format, args);
    va_end(args);
}

static double share(int64_t part, int64_t whole)
{
    return whole > 0 ? (double)part / (double)whole : 0;
}

static void find_quota(ll_run_findings *findings, const struct ll_run_data *run)
{
    LL_EACH (process, run->processes) {
        const struct profile_header *header = &process->header;
        if (share(header->throttled, header->wall) < NOTABLE)
            continue;
        add(findings, "cpu-quota",
            "Raise the container's or the job's CPU limit, or run fewer ranks.",
            "A CPU quota of %.3g cores stopped %s's cgroup %lld times, for %s over all cores.",
            (double)header->quota_ppm / 1e6, ll_process_label(process).text,
            (long long)header->throttled_periods, ll_time_label(header->throttled).text);
        return;
    }
}

/* The processes that ran on a host at the same time as its first. */
struct host {
    const struct profile_header *first;
    int processes;
    int64_t runnable, wall;
    uint64_t cores[LL_COUNT((struct profile_header){0}.affinity)];
};

static void add_to_host(struct host *host, const struct ll_process_data *process)
{
    const struct profile_header *header = &process->header;
    host->first = host->first ? host->first : header;
    int64_t apart = header->start_realtime - host->first->start_realtime;
    if (apart > host->first->wall || -apart > header->wall)
        return;
    host->processes++;
    ll_add_up(&host->runnable, process->runnable);
    ll_add_up(&host->wall, header->wall);
    for (size_t i = 0; i < LL_COUNT(host->cores); i++)
        host->cores[i] |= header->affinity[i];
}

/* Both signs are needed: ranks that take turns fit on fewer cores than there are ranks. */
static bool judge_host(ll_run_findings *findings, const struct host *host)
{
    int cores = 0;
    for (size_t i = 0; i < LL_COUNT(host->cores); i++)
        cores += __builtin_popcountll(host->cores[i]);
    double waiting = share(host->runnable, host->wall);
    if (!cores || host->processes <= cores || (host->runnable && waiting < NOTABLE))
        return false;
    add(findings, "oversubscribed", "Run no more ranks than cores, or keep 'lull run' on.",
        "%d processes shared %d core%s, and spent %.0f%% of their time waiting for one.",
        host->processes, cores, cores == 1 ? "" : "s", 100 * waiting);
    return true;
}

static void find_crowding(ll_run_findings *findings, const struct ll_run_data *run)
{
    LL_LIST(struct host) hosts = {0};
    json_t *index = json_object();
    LL_EACH (process, run->processes)
        add_to_host(LL_KEYED(hosts, index, ll_fact(process, "host")), process);
    LL_EACH (host, hosts)
        if (judge_host(findings, host))
            break;
    json_decref(index);
    free(hosts.items);
}

static void find_provider(ll_run_findings *findings, const struct ll_run_data *run)
{
    const char *provider = ll_fact(run->processes.items, "$FI_PROVIDER");
    bool slow =
        !fnmatch("sockets", provider, FNM_CASEFOLD) || !fnmatch("udp*", provider, FNM_CASEFOLD);
    bool uses_ofi = strstr(ll_fact(run->processes.items, "mpi"), "ch4:ofi");
    LL_EACH (fact, run->processes.items->facts)
        uses_ofi |= !strcmp(fact->name, "library") && strstr(fact->value, "mca_mtl_ofi");
    if (slow && uses_ofi && share(run->waiting, run->process_time) >= NOTABLE)
        add(findings, "slow-provider", "Try: lull compare --vary FI_PROVIDER=sockets,tcp 'COMMAND'",
            "FI_PROVIDER chose libfabric's %s provider, which is built for portability rather than "
            "speed.",
            tolower(*provider) == 's' ? "sockets" : "udp");
}

static void find_system_time(ll_run_findings *findings, const struct ll_run_data *run)
{
    LL_EACH (process, run->processes) {
        const struct profile_header *header = &process->header;
        if (header->wall < LL_S || share(header->system - process->in_calls, header->wall) < 0.3)
            continue;
        add(findings, "system-time",
            "Look for page faults and system calls: 'perf trace -s COMMAND'.",
            "%s spent %s of its %s in the kernel, more than its calls explain.",
            ll_process_label(process).text, ll_time_label(header->system).text,
            ll_time_label(header->wall).text);
        return;
    }
}

static int64_t time_in(const struct ll_process_data *process, const char *name)
{
    LL_EACH (call, process->calls)
        if (!strcmp(call->name, name))
            return call->total;
    return 0;
}

/* The peer that the waiter's calls name; for a collective, whoever came last and so waited least.
 */
static void name_the_awaited(char *text, size_t size, const struct ll_run_data *run,
                             const struct ll_process_data *waiter, const struct profile_call *call)
{
    const struct profile_peer *peer = NULL;
    const struct ll_process_data *last = waiter;
    int64_t own = time_in(waiter, call->name);
    LL_EACH (each, waiter->peers)
        peer = !peer || each->waited > peer->waited ? each : peer;
    LL_EACH (process, run->processes)
        if (process->header.rank >= 0 && process->waiting < last->waiting)
            last = process;
    bool on_peers = !fnmatch("MPI_*", call->name, 0) || !fnmatch("shmem_*", call->name, 0);
    if (!on_peers && run->kernels.count)
        snprintf(text, size, ", for the device, where %s ran longest", run->kernels.items->name);
    else if (!on_peers)
        snprintf(text, size, ", for the device");
    else if (peer && peer->waited * 2 > own)
        snprintf(text, size, ", mostly for rank %lld", (long long)peer->rank);
    else if (last->waiting * 2 < waiter->waiting)
        snprintf(text, size, ", probably for %s, which waited least", ll_process_label(last).text);
}

static void find_waiter(ll_run_findings *findings, const struct ll_run_data *run)
{
    const struct profile_call *top = NULL;
    LL_EACH (call, run->calls)
        top = !top && call->class != PROFILE_OTHER ? call : top;
    if (!top || share(run->waiting, run->process_time) < NOTABLE / 10) {
        add(findings, "little-waiting", "Profile the program's own code, with perf for example.",
            "Under 1%% of the time went into waiting.");
        return;
    }
    const struct ll_process_data *waiter = run->processes.items;
    LL_EACH (process, run->processes)
        if (time_in(process, top->name) > time_in(waiter, top->name))
            waiter = process;
    char whom[280] = "";
    int64_t own = time_in(waiter, top->name);
    name_the_awaited(whom, sizeof whom, run, waiter, top);
    add(findings, "waiting", "",
        "%.0f%% of the time went into waiting, most of all in %s: %s waited %s there%s.",
        100 * share(run->waiting, run->process_time), top->name, ll_process_label(waiter).text,
        ll_time_label(own).text, whom);
}

static void find_gaps(ll_run_findings *findings, const struct ll_run_data *run)
{
    unsigned flags = 0;
    int ranks = 0, world = 0;
    LL_EACH (process, run->processes) {
        flags |= process->header.flags;
        ranks += process->header.rank >= 0;
        world = (int)ll_max(world, process->header.world);
    }
    if (run->partial)
        add(findings, "partial", "",
            "The record is partial: %d of %zu processes were killed, did not call exit, or still "
            "run.",
            run->partial, run->processes.count);
    if (flags & PROFILE_DISK_FULL)
        add(findings, "disk-full", "Free some space, or record elsewhere.",
            "The record is partial: a profile could not grow, so some calls are missing.");
    else if (flags & PROFILE_TRACE_FULL)
        add(findings, "trace-full", "Raise --trace-limit.",
            "The timeline stops early, at its size limit.");
    if (ranks < world)
        add(findings, "missing-ranks", "Copy the other hosts' profiles into this folder.",
            "Only %d of %d ranks have a profile here.", ranks, world);
}

ll_run_findings ll_run_find(const struct ll_run_data *run)
{
    ll_run_findings findings = {0};
    find_quota(&findings, run);
    find_crowding(&findings, run);
    find_provider(&findings, run);
    find_system_time(&findings, run);
    find_waiter(&findings, run);
    find_gaps(&findings, run);
    return findings;
}
