/* One look at a pool: gathering the evidence, and setting its knob by the policy's answer. */
#include "hook/runtimes/threads/threads.h"

#include "base/host.h"
#include "base/text.h"
#include "engine/supply.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Runtimes bind their threads only after they have started, and may leave some without work. Each
 * thread takes a microsecond to count, and that is to stay under a thousandth of the time. */
#define COUNT_LIFETIME (100 * LL_MS)
#define COUNT_LIFETIME_OF_EACH (1 * LL_MS)
/* The kernel's usual period: a group is stopped at most once in it. */
#define THROTTLING_LIFETIME (100 * LL_MS)

struct ll_rules threads_rules(void)
{
    return (struct ll_rules){.mode = hook_mode(),
                             .budget = (double)ll_setting(LL_SET_BUDGET) / LL_PPM,
                             .max_sleep = ll_setting(LL_SET_MAX_SLEEP),
                             .max_nap = ll_setting(LL_SET_MAX_NAP)};
}

static void read_thread(struct ll_pool_evidence *evidence, int tid, struct ll_thread_times *last)
{
    char path[64], text[96], *rest = text;
    snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", tid);
    if (ll_read_text(path, text, sizeof text) <= 0)
        return;
    struct ll_thread_times times;
    times.ran = strtoll(rest, &rest, 10);
    times.queued = strtoll(rest, &rest, 10);
    times.slices = strtoll(rest, &rest, 10);
    if (last->slices >= 0)
        ll_pool_add_thread(evidence, *last, times);
    *last = times;
}

static void read_threads(struct ll_pool_evidence *evidence, struct pool *pool)
{
    int count;
    struct member *all = members(&count);
    for (int i = 0; i < count; i++)
        if (all[i].pool == pool && all[i].tid)
            read_thread(evidence, all[i].tid, &all[i].times);
    read_thread(evidence, pool->caller, &pool->caller_times);
}

static void count_threads(struct pool *pool, int64_t now)
{
    cpu_set_t cores, more;
    int count;
    struct member *all = members(&count);
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    int resting = 0;
    for (struct member *member = all; member < all + count; member++) {
        if (member->pool != pool || !member->tid)
            continue;
        if (!sched_getaffinity(member->tid, sizeof more, &more))
            CPU_OR(&cores, &cores, &more);
        resting += member_read_cpu(member) <= 0;
    }
    /* A thread rests only if it has slept through some of the pool's work. */
    if (pool->calls_uncounted)
        pool->resting = resting;
    pool->calls_uncounted = false;
    pool->note.cores = CPU_COUNT(&cores) ? CPU_COUNT(&cores) : ll_host_cores();
    pool->counted_at = now;
}

static int working(const struct pool *pool)
{
    return (int)ll_max(0, pool->workers - pool->resting);
}

static int workers_in_use(int64_t now)
{
    int workers = 0;
    for (int i = 0; i < pool_count; i++)
        workers += now - pools[i].used_at < LL_POOL_IN_USE ? working(&pools[i]) : 0;
    return workers;
}

/* When the quota was last seen to have stopped this process's cgroup. */
static int64_t stopped_at(int64_t now)
{
    static int64_t read_at, periods, seen_at;
    if (now - read_at >= THROTTLING_LIFETIME) {
        int64_t before = periods;
        periods = ll_host_throttling("").periods;
        seen_at = read_at && periods > before ? now : seen_at;
        read_at = now;
    }
    return seen_at;
}

static void read_supply(struct ll_pool_evidence *evidence, struct pool *pool, int64_t now)
{
    if (now - pool->counted_at >=
        ll_min(pool->note.used, COUNT_LIFETIME + pool->workers * COUNT_LIFETIME_OF_EACH))
        count_threads(pool, now);
    int workers = workers_in_use(now);
    ll_supply_note_workers(workers, now + LL_POOL_IN_USE);
    struct ll_supply supply = ll_supply_read(1, now);
    int wanted = supply.ranks ? supply.ranks + supply.workers : workers + 1;
    evidence->threads = working(pool) + 1;
    evidence->rivals = (int)ll_max(0, wanted - evidence->threads);
    evidence->cores = (int)ll_max(pool->note.cores, supply.cores);
    evidence->quota = supply.quota;
    evidence->stopped = supply.quota > 0 && stopped_at(now) > pool->policy.looked_at;
}

static void read_times(struct ll_pool_evidence *evidence, struct pool *pool, int64_t now)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    int64_t cpu = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * LL_S +
                  (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * LL_US;
    evidence->ran = cpu - pool->process_time;
    pool->process_time = cpu;
    int tid = (int)syscall(SYS_gettid);
    if (pool->caller != tid && !(this_member && this_member->pool == pool)) {
        pool->caller = tid;
        pool->caller_times.slices = -1; /* Its past is not the pool's. */
    }
    if (ll_pool_wants_times(&pool->policy, usage.ru_nivcsw - pool->switches, now)) {
        int64_t began = ll_clock(CLOCK_THREAD_CPUTIME_ID);
        read_threads(evidence, pool);
        evidence->cost = ll_max(1, ll_clock(CLOCK_THREAD_CPUTIME_ID) - began);
    }
    pool->switches = usage.ru_nivcsw;
}

static void read_gaps(struct ll_pool_evidence *evidence, struct pool *pool)
{
    evidence->meetings = atomic_exchange(&pool->meetings, 0);
    for (int bin = 0; bin < LL_POOL_BINS; bin++) {
        evidence->count[bin] = pool->count[bin] ? atomic_exchange(&pool->count[bin], 0) : 0;
        evidence->time[bin] = pool->time[bin] ? atomic_exchange(&pool->time[bin], 0) : 0;
    }
}

/* A pool that comes into use is a rival to the others, which must not wait for their next look. */
static void note_use(struct pool *pool, int64_t now)
{
    if (now - pool->used_at < LL_POOL_IN_USE) {
        pool->note.used += now - pool->used_at;
        pool->note.crowded += pool->was_short ? now - pool->used_at : 0;
    } else {
        for (int i = 0; i < pool_count; i++)
            pools[i].next_look = 0;
    }
    pool->used_at = now;
}

/* Older builds of LLVM's runtime can divide by theirs, which is so large that 1 is as good as 0. */
static void set_knob(const struct knob *knob, int64_t spin)
{
    enum { LARGE = 100000 };
    uint64_t value =
        spin >= knob->spin
            ? knob->stock
            : (uint64_t)((double)knob->stock * (double)spin / (double)knob->spin + 0.5);
    value = ll_more(value, knob->stock > LARGE);
    if (value != variable_read(knob->variable, knob->size))
        variable_write(knob->variable, knob->size, value);
}

void pool_look(struct pool *pool, bool has_work)
{
    int64_t now = ll_now();
    struct ll_pool_evidence evidence = {.yields = pool->yields};
    if (has_work)
        note_use(pool, now);
    read_gaps(&evidence, pool);
    read_supply(&evidence, pool, now);
    pool->calls_uncounted |= has_work;
    read_times(&evidence, pool, now);
    struct ll_rules rules = threads_rules();
    struct ll_pool_pace pace =
        ll_pool_decide(&pool->policy, &rules, &evidence, pool->knob.spin, now);
    pool->next_look = pace.next_look;
    pool->was_short = pace.short_of_cores;

    struct profile_pool *note = &pool->note;
    if (pool->knob.variable) {
        bool chosen = now < pool->set_until, seen = pool->dispatch[0].size || gates_see_all();
        set_knob(&pool->knob, chosen || !seen ? LL_FOREVER : pace.spin);
        const char *why = chosen                     ? "kmp_set_blocktime"
                          : ll_pool_may_pace(&rules) ? ""
                                                     : "Lull's settings";
        note->state = *why ? PROFILE_POOL_SET : seen ? PROFILE_POOL_PACED : PROFILE_POOL_UNREACHED;
        snprintf(note->setting, sizeof note->setting, "%s", why);
    }
    note->threads = (int32_t)ll_max(note->threads, pool->workers + 1);
    note->quota_hundredths = (int32_t)(evidence.quota * 100 + 0.5);
    note_publish(note);
}
