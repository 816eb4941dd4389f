/* The process's pools: finding them, and timing the program's calls to them. */
#include "hook/runtimes/threads/threads.h"

#include "base/aside.h"

#include <pthread.h>
#include <string.h>

/* Other threads of the program may go on with the stock block time meanwhile. */
#define CHOICE_MEMORY (1 * LL_S)
/* A runtime creates threads under a lock of its own, which a fork takes after Lull's. */
#define LOCK_PATIENCE (100 * LL_MS)

struct pool pools[MOST_POOLS];
_Atomic int pool_count;

/* Taken only aside. No thread of a pool ever waits for it, but to create another. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static LL_THREAD_LOCAL struct {
    int64_t at[MOST_POOLS];
    int stride;
} last_call;

static struct pool *pool_at(const void *address)
{
    for (int i = pool_count; i--;)
        if (ll_code_holds(&pools[i].code, address))
            return &pools[i];
    return NULL;
}

/* A child must not inherit the loader's list while it is locked for a search. */
static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

static void start_afresh(struct pool *pool)
{
    pool->workers = pool->resting = pool->caller = pool->note.threads = 0;
    pool->next_look = pool->used_at = pool->counted_at = pool->note.used = pool->note.crowded = 0;
    pool->policy = (struct ll_pool_policy){0};
}

static void in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    for (int i = 0; i < pool_count; i++)
        start_afresh(&pools[i]);
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, in_child);
}

struct pool *pool_loaded_at(const void *address)
{
    struct pool *pool = pool_at(address);
    if (!pool)
        return NULL;
    struct object object = object_at(address);
    struct ll_code code = object_segment(&object, address, PF_R | PF_X);
    bool same = code.start == pool->code.start && code.size == pool->code.size &&
                !strncmp(object_name(&object), pool->note.file, sizeof pool->note.file - 1);
    return same ? pool : NULL;
}

static struct pool *add_pool(const struct object *object, const void *routine)
{
    if (pool_count == MOST_POOLS)
        return NULL;
    struct pool *pool = &pools[pool_count];
    kind_recognise(object, routine, pool);
    pool_count++;
    return pool;
}

static void respect_choice(struct pool *pool, int64_t now)
{
    if (!kind_program_chose(pool))
        return;
    if (pool->set_until < now)
        pool->next_look = 0;
    pool->set_until = now + CHOICE_MEMORY;
}

/* Remembers routines that are no pool's, for programs that start a thread for each task. */
static const void *_Atomic *stranger_like(const void *routine)
{
    enum { REMEMBERED = 31 };
    static const void *_Atomic strangers[REMEMBERED];
    return &strangers[(uintptr_t)routine % REMEMBERED];
}

struct question {
    const void *routine;
    struct pool *pool;
};

static void find_pool(void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct question *question = context;
    struct object object = object_at(question->routine);
    if (!kind_recognise(&object, question->routine, NULL) || ll_setting(LL_SET_DISABLE)) {
        *stranger_like(question->routine) = question->routine;
        return;
    }
    pthread_once(&once, watch_forks);
    struct timespec deadline = ll_timespec(ll_clock(CLOCK_REALTIME) + LOCK_PATIENCE);
    if (pthread_mutex_timedlock(&lock, &deadline))
        return;
    struct pool *pool = pool_loaded_at(question->routine);
    if (pool || (pool = add_pool(&object, question->routine))) {
        if (pool->knob.variable && !gates_watch(pool)) {
            pool->knob.variable = NULL;
            pool->note.state = PROFILE_POOL_UNREACHED;
        }
        pool->workers++;
        int64_t now = last_call.at[pool - pools] = ll_now();
        respect_choice(pool, now);
        pool_look(pool, false);
    }
    pthread_mutex_unlock(&lock);
    question->pool = pool;
}

static void publish(void *context)
{
    struct pool *pool = context;
    if (pthread_mutex_trylock(&lock))
        return;
    pool->note.threads = (int32_t)ll_max(pool->note.threads, pool->workers + 1);
    note_publish(&pool->note);
    pthread_mutex_unlock(&lock);
}

struct pool *pool_of_routine(const void *routine)
{
    struct question question = {routine, pool_at(routine)};
    /* While it has threads, its library cannot have been closed. */
    if (question.pool && question.pool->workers > 0) {
        if (++question.pool->workers >= question.pool->note.threads)
            ll_aside(publish, question.pool);
        return question.pool;
    }
    question.pool = NULL;
    if (*stranger_like(routine) != routine)
        ll_aside(find_pool, &question);
    return question.pool;
}

static void look(void *context)
{
    struct pool *pool = context;
    if (pthread_mutex_trylock(&lock))
        return;
    gates_follow_loader();
    if (pool)
        pool_look(pool, true);
    pthread_mutex_unlock(&lock);
}

void pools_look_for_callers(void)
{
    if (pool_count)
        ll_aside(look, NULL);
}

int pool_called(struct pool *pool, bool is_meeting)
{
    int64_t now = ll_now(), *last = &last_call.at[pool - pools], gap = now - *last;
    bool by_worker = this_member && this_member->pool == pool;
    int bin = ll_pool_bin(gap);
    /* Workers would only contend for the first bin, which decides nothing. */
    if (*last && (!by_worker || (bin && !is_meeting))) {
        atomic_fetch_add_explicit(&pool->count[bin], 1, memory_order_relaxed);
        atomic_fetch_add_explicit(&pool->time[bin], gap, memory_order_relaxed);
    }
    *last = now;
    if (!by_worker) {
        /* Of tasks and locks that come in quick succession, few would find a thread asleep. */
        int64_t meetings = is_meeting ? ll_max(1, last_call.stride) : 1;
        atomic_fetch_add_explicit(&pool->meetings, meetings, memory_order_relaxed);
        respect_choice(pool, now);
    }
    /* Of all the threads at a barrier, one looks. */
    int64_t due = pool->next_look;
    if (now >= due && atomic_compare_exchange_strong(&pool->next_look, &due, now + LL_MS))
        ll_aside(look, pool);
    last_call.stride = ll_pool_stride(last_call.stride, gap);
    return last_call.stride - 1;
}
