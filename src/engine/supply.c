/* Whether there are enough cores, and enough CPU quota, for everyone who waits. */
#include "engine/supply.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/text.h"
#include "engine/job/self.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define QUOTA_LIFETIME (5 * LL_S)
/* A spinner that shares its core loses it about once in every two time slices. */
#define TIME_BETWEEN_PREEMPTIONS (15 * LL_MS)
/* Sleeping ends the evidence, so the finding has to outlast it. */
#define PREEMPTION_MEMORY (2 * LL_S)

bool ll_preemption_update(struct ll_preemption *seen, int64_t switches, int64_t now)
{
    int64_t more = switches - seen->switches;
    bool many = more >= 2 && more * TIME_BETWEEN_PREEMPTIONS >= now - seen->read_at;
    if (many && seen->suspected)
        seen->lasts_until = now + PREEMPTION_MEMORY;
    seen->suspected = many;
    seen->switches = switches;
    seen->read_at = now;
    return now < seen->lasts_until;
}

int64_t ll_preemption_count(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) ? 0 : usage.ru_nivcsw;
}

/* A count of switches would not do: a core that comes back first runs the timers that fell due. */
int64_t ll_time_queued(void)
{
    int saved = errno;
    char text[64];
    ll_read_text("/proc/thread-self/schedstat", text, sizeof text);
    const char *second = strchr(text, ' ');
    int64_t queued = second ? strtoll(second, NULL, 10) : 0;
    errno = saved;
    return queued;
}

bool ll_pause_was_stolen(int64_t *queued_before, int64_t queued, int64_t pause)
{
    int64_t more = queued - *queued_before;
    *queued_before = queued;
    return queued && more < pause / 2;
}

void ll_supply_judge(struct ll_supply supply, struct ll_rules *rules)
{
    int64_t demand = ll_max(1, ll_max(supply.ranks + supply.workers, supply.threads));
    rules->throttled = supply.quota > 0 && supply.quota < (double)ll_min(demand, supply.cores);
    rules->cores = supply.cores;
    rules->sharers = (int)((demand + supply.cores - 1) / ll_max(1, supply.cores));
    rules->starved = rules->throttled || demand > supply.cores;
}

static double quota(int64_t now)
{
    static _Atomic int64_t expiry, ppm;
    if (now >= expiry) {
        ppm = (int64_t)(ll_host_quota("") * LL_PPM);
        expiry = now + QUOTA_LIFETIME;
    }
    return (double)ppm / LL_PPM;
}

void ll_supply_note_workers(int workers, int64_t until)
{
    struct ll_process *process = ll_self();
    struct ll_job *job = ll_self_job();
    process->workers = workers;
    process->workers_until = until;
    if (job && workers && process->world)
        ll_raise(&job->workers_until, until);
}

static int workers_of_ranks(const struct ll_job *job, int64_t now)
{
    int64_t workers = 0;
    for (int i = 0; now < job->workers_until && i < ll_job_process_count(job); i++) {
        const struct ll_process *process = &job->process[i];
        if (process->world && !process->finished && now < process->workers_until)
            workers += process->workers;
    }
    return (int)workers;
}

struct ll_supply ll_supply_read(int threads, int64_t now)
{
    struct ll_supply supply = {.cores = ll_host_cores(), .quota = quota(now), .threads = threads};
    const struct ll_job *job = ll_self_job();
    if (job && job->ranks > 0) {
        int cores = 0;
        for (size_t i = 0; i < LL_COUNT(job->rank_cores); i++)
            cores += __builtin_popcountll(job->rank_cores[i]);
        supply.cores = (int)ll_max(supply.cores, cores);
        supply.ranks = job->ranks;
        supply.workers = workers_of_ranks(job, now);
    }
    return supply;
}
