/* What a run's profiles mean. */
#include "cmd/report/findings.h"

#include "base/clock.h"
#include "base/text.h"
#include "cmd/report/pools.h"
#include "cmd/report/totals.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* Below this share of the time, a cause is not worth naming. */
#define NOTABLE 0.1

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
        ll_finding_add(findings, "cpu-quota",
                       "Raise the container's or the job's CPU limit, or run fewer ranks.",
                       "A CPU quota of %.3g cores made the kernel pause %s and its neighbours %lld "
                       "times, for %s over all cores.",
                       (double)header->quota_ppm / 1e6, ll_process_label(run, process).text,
                       (long long)header->throttled_periods, ll_time_label(header->throttled).text);
        return;
    }
}

/* The processes that ran on a host at the same time as its first. */
struct host {
    const struct profile_header *first;
    int processes;
    bool spins; /* Lull was told to leave the waits alone */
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
    const char *mode = ll_fact(process, "$LULL_WAIT");
    host->spins |= ll_same_name(mode, "off") || ll_same_name(mode, "spin");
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
    ll_finding_add(
        findings, "oversubscribed",
        host->spins
            ? "Run no more ranks than cores, or drop --wait so that idle ranks give up theirs."
            : "Run no more ranks than cores, or ask for more cores.",
        "%d processes shared %d core%s. For %.0f%% of their time they were ready to run while "
        "others had the CPU.",
        host->processes, cores, cores == 1 ? "" : "s", ll_percent(host->runnable, host->wall));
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
        ll_finding_add(
            findings, "slow-provider", "Try: lull compare --vary FI_PROVIDER=sockets,tcp 'COMMAND'",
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
        ll_finding_add(findings, "system-time",
                       "Look for page faults and system calls: 'perf trace -s COMMAND'.",
                       "%s spent %s of its %s in the kernel, more than its calls explain.",
                       ll_process_label(run, process).text, ll_time_label(header->system).text,
                       ll_time_label(header->wall).text);
        return;
    }
}

static void find_gaps(ll_run_findings *findings, const struct ll_run_data *run)
{
    unsigned flags = 0;
    int ranks = 0, world = 0;
    LL_EACH (process, run->processes) {
        flags |= process->header.flags;
    }
    LL_EACH (launch, run->launches) {
        ranks += launch->count;
        world = (int)ll_min(INT32_MAX, (int64_t)world +
                                           ll_max(launch->count, launch->processes->header.world));
    }
    if (run->partial)
        ll_finding_add(
            findings, "partial", "",
            "The record is partial: %d of %zu processes were killed, did not call exit, or still "
            "run.",
            run->partial, run->processes.count);
    if (flags & PROFILE_DISK_FULL)
        ll_finding_add(
            findings, "disk-full", "Free some space, or record elsewhere.",
            "The record is partial: a profile could not grow, so some calls are missing.");
    else if (flags & PROFILE_TRACE_FULL)
        ll_finding_add(findings, "trace-full", "Raise --trace-limit.",
                       "The timeline stops early, at its size limit.");
    if (ranks < world)
        ll_finding_add(findings, "missing-ranks",
                       "If the others ran on other hosts, copy their profiles into this folder.",
                       "Only %d of %d ranks have a profile here.", ranks, world);
}

ll_run_findings ll_run_find(const struct ll_run_data *run)
{
    ll_run_findings findings = {0};
    LL_EACH (hang, run->hangs) {
        struct ll_run_finding *copy =
            ll_finding_add(&findings, hang->id, hang->advice, "%s", hang->message);
        copy->launch = hang->launch;
        LL_EACH (rank, hang->ranks)
            *LL_ADD(copy->ranks) = *rank;
    }
    find_quota(&findings, run);
    find_crowding(&findings, run);
    find_provider(&findings, run);
    find_system_time(&findings, run);
    ll_find_waiting(&findings, run);
    ll_find_pools(&findings, run);
    find_gaps(&findings, run);
    return findings;
}
