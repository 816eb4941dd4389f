/* Findings about the supply of CPU time, and about the kernel's settings. */
#include "cmd/doctor/judge.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

#define DEEP_IDLE_EXIT (100 * LL_US)
#define DEFAULT_TIMER_SLACK (50 * LL_US)
#define CONTAINER_SHM_BYTES (64 << 20)

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void judge_quota(const struct ll_host_facts *host, struct ll_findings *findings)
{
    int cpus = CPU_COUNT(&host->allowed);
    if (host->quota <= 0 || host->quota >= cpus)
        return;
    char advice[256];
    snprintf(advice, sizeof advice,
             "Raise the quota (`docker run --cpus %d`), keep ranks times threads to %d, or stop "
             "waits from spending it: `lull run -- COMMAND`.",
             cpus, (int)ll_max(1, (int64_t)host->quota));
    ll_find(
        findings, LL_FOUND_CPU_QUOTA, advice,
        "A cgroup CPU quota allows the time of %.3g core%s, but programs here see %d CPU%s. Once "
        "it is spent, by spinning or by work, every thread is throttled until the next period.",
        host->quota, host->quota == 1 ? "" : "s", cpus, plural(cpus));
}

/* OMP_NUM_THREADS may list a count for each level of nesting; the first is the outermost. */
static int64_t threads_per_rank(const char *list)
{
    char first[LL_NAME_SIZE];
    int64_t threads = 1;
    bool given =
        list && ll_names_next(&list, first) && ll_parse_integer(first, 1, 1 << 20, &threads);
    return given ? threads : 1;
}

static void judge_autogroups(const struct ll_facts *facts, struct ll_findings *findings)
{
    if (facts->host.autogroups && *facts->libraries.mpich_version)
        ll_find(findings, LL_FOUND_AUTOGROUPS,
                "Ask the administrator for `sysctl kernel.sched_autogroup_enabled=0`.",
                "The kernel schedules each session as a group, and MPICH's launcher starts a "
                "session for each rank. Ranks that share a CPU then seldom get it from one that "
                "yields.");
}

static void judge_demand(const struct ll_facts *facts, struct ll_findings *findings)
{
    const struct ll_host_facts *host = &facts->host;
    int allowed = CPU_COUNT(&host->allowed), cpus = allowed;
    int64_t threads = threads_per_rank(facts->variable[LL_OMP_NUM_THREADS]);
    int64_t ranks = ll_max(1, facts->planned_ranks);
    /* Under a launcher the mask may be one rank's share, so all ranks are set against the host. */
    if (facts->planned_ranks < 1 && facts->launched_ranks * threads > host->online &&
        host->online > 0) {
        ranks = facts->launched_ranks;
        cpus = host->online;
    }
    if (ranks * threads > cpus) {
        char advice[256];
        snprintf(advice, sizeof advice,
                 "Keep ranks times OMP_NUM_THREADS to %d, or let waiting ranks give up their CPUs: "
                 "`lull run -- mpiexec -n %lld COMMAND`.",
                 cpus, (long long)ranks);
        ll_find(findings, LL_FOUND_TOO_MANY_RANKS, advice,
                "The CPUs are oversubscribed: %lld rank%s of %lld thread%s%s on %d CPU%s. A thread "
                "that spins in a wait keeps the one that it waits for from running.",
                (long long)ranks, plural(ranks), (long long)threads, plural(threads),
                threads > 1 ? " (OMP_NUM_THREADS)" : "", cpus, plural(cpus));
        if (ranks > 1)
            judge_autogroups(facts, findings);
    } else if (host->runnable > allowed) {
        ll_find(findings, LL_FOUND_BUSY_CPUS,
                "See who they are with `top -H`. If they are your ranks, start fewer, or let "
                "waiting ones give up their CPUs: `lull run -- mpiexec ...`.",
                "The CPUs are oversubscribed right now: at least %d threads were runnable on %d "
                "CPU%s at every look.",
                host->runnable, allowed, plural(allowed));
    }
}

static void judge_power(const struct ll_host_facts *host, struct ll_findings *findings)
{
    /* Under these drivers "powersave" follows the load; elsewhere it holds the lowest clock. */
    bool follows_load = ll_names_meet(host->frequency_driver, "intel_pstate,amd-pstate-epp");
    if (*host->governor && !ll_same_name(host->governor, "performance"))
        ll_find(findings, LL_FOUND_GOVERNOR,
                "Ask the administrator for `cpupower frequency-set -g performance`.",
                "The frequency governor is %s, which %s.", host->governor,
                ll_same_name(host->governor, "powersave") && !follows_load
                    ? "holds the CPU at its lowest clock rate"
                    : "may lower the clock rate of a core that sleeps");
    if (host->idle_exit >= DEEP_IDLE_EXIT)
        ll_find(findings, LL_FOUND_DEEP_IDLE,
                "If wake-ups matter, keep sleeps short with `lull run --max-nap 100us -- COMMAND`, "
                "or ask the administrator for `cpupower idle-set -D 100`.",
                "The idle state %s is enabled, and takes up to %s to leave.", host->deepest_idle,
                ll_time_label(host->idle_exit).text);
}

void ll_judge_host(const struct ll_facts *facts, struct ll_findings *findings)
{
    const struct ll_host_facts *host = &facts->host;
    judge_quota(host, findings);
    judge_demand(facts, findings);
    judge_power(host, findings);
    if (host->timer_slack > DEFAULT_TIMER_SLACK)
        ll_find(findings, LL_FOUND_TIMER_SLACK,
                "Lull's own sleeps drop the slack. For the program's, run "
                "`echo 50000 > /proc/self/timerslack_ns` in the shell that starts it.",
                "Timer slack is %s, above the usual %s, so a sleep may end that much later.",
                ll_time_label(host->timer_slack).text, ll_time_label(DEFAULT_TIMER_SLACK).text);
    if (host->shm_bytes > 0 && host->shm_bytes <= CONTAINER_SHM_BYTES)
        ll_find(findings, LL_FOUND_SMALL_SHM,
                "Give the container more: `docker run --shm-size 1g`.",
                "/dev/shm holds only %.3g MiB. MPI keeps the buffers between a host's ranks there, "
                "and a rank dies of SIGBUS when it is full.",
                (double)host->shm_bytes / (1 << 20));
}
