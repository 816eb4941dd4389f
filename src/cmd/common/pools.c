/* The thread pools of a run, in words: see pools.h. */
#include "cmd/common/pools.h"

#include "base/clock.h"
#include "base/text.h"
#include "cmd/common/explain/chunks.h"
#include "cmd/common/names.h"

#include <stdio.h>
#include <string.h>

/* Fewer threads are suggested for a pool that was short of cores for most of at least this long. */
#define LONG_USE (100 * LL_MS)
#define FEWER(variable) "Try fewer threads, which should be faster, with " variable "."
enum { MOST_LIBRARIES = 64 };

static void clean(char *text, size_t size)
{
    text[size - 1] = '\0';
    ll_make_printable(text);
}

static bool is_same(const struct profile_pool *a, const struct profile_pool *b)
{
    return a->state == b->state && !strcmp(a->runtime, b->runtime) && !strcmp(a->file, b->file) &&
           !strcmp(a->setting, b->setting);
}

static void add_time(int64_t *sum, int64_t time)
{
    *sum = ll_min(*sum + time, LL_FOREVER);
}

void ll_pools_add(ll_pools *pools, const struct profile_pool *note)
{
    struct profile_pool pool = *note;
    const int64_t figures[] = {pool.threads, pool.cores,   pool.quota_hundredths,
                               pool.used,    pool.crowded, pool.cpu};
    if (pool.state < PROFILE_POOL_PACED || pool.state > PROFILE_POOL_BUSY ||
        !ll_profile_plausible(figures, LL_COUNT(figures)))
        return;
    clean(pool.runtime, sizeof pool.runtime);
    clean(pool.file, sizeof pool.file);
    clean(pool.setting, sizeof pool.setting);
    LL_EACH (total, *pools) {
        if (!is_same(&total->pool, &pool))
            continue;
        total->processes++;
        total->pool.threads = (int32_t)ll_max(total->pool.threads, pool.threads);
        total->pool.cores = (int32_t)ll_max(total->pool.cores, pool.cores);
        add_time(&total->pool.used, pool.used);
        add_time(&total->pool.crowded, pool.crowded);
        add_time(&total->pool.cpu, pool.cpu);
        return;
    }
    if (pools->count < MOST_LIBRARIES)
        *LL_ADD(*pools) = (struct ll_pool_total){pool, 1};
}

const char *ll_pool_state_name(const struct profile_pool *pool)
{
    static const char *const names[] = {[PROFILE_POOL_PACED] = "paced",
                                        [PROFILE_POOL_SET] = "set",
                                        [PROFILE_POOL_UNREACHED] = "unreached",
                                        [PROFILE_POOL_BUSY] = "busy"};
    return names[pool->state];
}

const char *ll_pool_remedy(const char *runtime)
{
    static const char *const remedies[][2] = {
        {"OpenMP", "OMP_WAIT_POLICY=passive makes it sleep at once."},
        {"OpenBLAS", "OPENBLAS_THREAD_TIMEOUT=20 makes it sleep sooner."},
        {"ONNX Runtime", "The session option session.intra_op.allow_spinning=0 makes it sleep."},
        {"ggml", "Build it with OpenMP, or give llama.cpp --poll 0."},
    };
    for (size_t i = 0; i < LL_COUNT(remedies); i++)
        if (!strcmp(runtime, remedies[i][0]))
            return remedies[i][1];
    return "";
}

static struct ll_label in_processes(const struct ll_pool_total *total)
{
    struct ll_label label = {""};
    if (total->processes > 1)
        snprintf(label.text, sizeof label.text, " in each of %u processes",
                 (uint16_t)total->processes);
    return label;
}

static void describe_busy(const struct ll_pool_total *total, struct ll_pool_remark *remark)
{
    const struct profile_pool *pool = &total->pool;
    const char *plural = pool->threads == 1 ? "" : "s";
    remark->id = "spinning-thread";
    if (*pool->runtime)
        snprintf(remark->text, sizeof remark->text,
                 "%s (%s) spins out of Lull's reach: %d thread%s%s used %s of CPU time",
                 pool->runtime, pool->file, pool->threads, plural, in_processes(total).text,
                 ll_time_label(pool->cpu).text);
    else
        snprintf(remark->text, sizeof remark->text,
                 "%d thread%s of %s%s used %s of CPU time and hardly slept; any waiting in that "
                 "is out of Lull's reach",
                 pool->threads, plural, pool->file, in_processes(total).text,
                 ll_time_label(pool->cpu).text);
}

struct ll_pool_remark ll_pool_describe(const struct ll_pool_total *total)
{
    const struct profile_pool *pool = &total->pool;
    struct ll_pool_remark remark = {.id = "thread-pool", .advice = ""};
    if (pool->state == PROFILE_POOL_BUSY || pool->state == PROFILE_POOL_UNREACHED)
        remark.advice = ll_pool_remedy(pool->runtime);
    if (pool->state == PROFILE_POOL_BUSY) {
        describe_busy(total, &remark);
        return remark;
    }
    char done[96] = "was set to sleep when idle, and to spin only through short waits";
    if (pool->state == PROFILE_POOL_SET)
        snprintf(done, sizeof done, "was left alone, because of %s", pool->setting);
    if (pool->state == PROFILE_POOL_UNREACHED)
        snprintf(done, sizeof done, "was left alone, because Lull does not know this build");
    snprintf(remark.text, sizeof remark.text, "the %s pool (%s, %d threads%s) %s", pool->runtime,
             pool->file, pool->threads, in_processes(total).text, done);
    return remark;
}

struct ll_pool_remark ll_pool_judge_size(const struct ll_pool_total *total)
{
    const struct profile_pool *pool = &total->pool;
    struct ll_pool_remark remark = {0};
    if (pool->state == PROFILE_POOL_BUSY || pool->used < LONG_USE || pool->crowded < pool->used / 2)
        return remark;
    char supply[48];
    if (pool->quota_hundredths && pool->quota_hundredths < (int64_t)100 * pool->cores)
        snprintf(supply, sizeof supply, "a quota of %.3g CPU%s", pool->quota_hundredths / 100.0,
                 pool->quota_hundredths == 100 ? "" : "s");
    else
        snprintf(supply, sizeof supply, "%d core%s", pool->cores, pool->cores == 1 ? "" : "s");
    remark.id = "too-many-threads";
    remark.advice = strcmp(pool->runtime, "OpenBLAS") ? FEWER("OMP_NUM_THREADS")
                                                      : FEWER("OPENBLAS_NUM_THREADS");
    snprintf(remark.text, sizeof remark.text,
             "the %d threads of %s%s were short of CPU time for %.0f%% of their work, with %s",
             pool->threads, pool->file, in_processes(total).text,
             100 * (double)ll_min(pool->crowded, pool->used) / (double)pool->used, supply);
    return remark;
}
