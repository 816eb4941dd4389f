/* Standing in for pthread_create, the one call that every pool makes, and following each thread
 * from its start to its end. Nothing here allocates, which would give the thread a heap of its own.
 */
#include "hook/runtimes/threads/threads.h"

#include "base/aside.h"
#include "base/system_call.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Further threads run as they would without Lull. */
enum { MOST_MEMBERS = 2048 };

typedef int (*create_fn)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

LL_THREAD_LOCAL struct member *this_member;
static struct member table[MOST_MEMBERS];
static _Atomic int ever_used;
static create_fn _Atomic real_create;
static pthread_key_t key;
static bool has_key, anyone_reads;

struct member *members(int *count)
{
    *count = ever_used;
    return table;
}

static struct member *claim(void)
{
    for (int i = 0; has_key && i < MOST_MEMBERS; i++) {
        if (table[i].taken || atomic_exchange(&table[i].taken, true))
            continue;
        for (int used = ever_used; used <= i;)
            atomic_compare_exchange_weak(&ever_used, &used, i + 1);
        return &table[i];
    }
    return NULL;
}

static void release(struct member *member)
{
    struct pool *pool = atomic_exchange(&member->pool, NULL);
    if (pool)
        pool->workers--;
    member->tid = 0;
    member->taken = false;
}

static int64_t sleeps_of(int tid)
{
    static const char field[] = "\nvoluntary_ctxt_switches:";
    char path[64], text[8192];
    snprintf(path, sizeof path, "/proc/self/task/%d/status", tid);
    ll_read_text(path, text, sizeof text);
    const char *at = strstr(text, field);
    return at ? strtoll(at + strlen(field), NULL, 10) : -1;
}

static void judge(void *context)
{
    const struct member *member = context;
    int64_t sleeps = sleeps_of(member->tid);
    if (sleeps >= 0)
        note_thread((const void *)member->routine, member->cpu, sleeps);
}

/* The clock of a thread's CPU time is made from its id, as pthread_getcpuclockid does. */
int64_t member_read_cpu(struct member *member)
{
    enum { OF_ONE_THREAD = 6 };
    int64_t now = ll_kernel_clock((clockid_t)(~(unsigned)member->tid << 3 | OF_ONE_THREAD));
    return now - atomic_exchange(&member->cpu, now);
}

static void consider(struct member *member)
{
    if (member->pool || member->answered_for || !member->tid ||
        ll_now() - member->created_at < NOTABLE_CPU)
        return;
    member_read_cpu(member);
    if (member->cpu >= NOTABLE_CPU && !atomic_exchange(&member->answered_for, true))
        ll_aside(judge, member);
}

static void end_member(void *member)
{
    if (this_member != member)
        return;
    consider(member);
    this_member = NULL;
    release(member);
}

static void consider_those_left(void)
{
    for (int i = 0; i < ever_used; i++)
        consider(&table[i]);
}

static void forget_in_child(void)
{
    memset(table, 0, (size_t)ever_used * sizeof *table);
    ever_used = 0;
    this_member = NULL;
}

/* A sanitizer's own start routine may come after this one, so nothing that it wraps is called. */
static void *start_member(void *context)
{
    struct member *member = this_member = context;
    pthread_setspecific(key, member);
    member->tid = (int)ll_system_call(SYS_gettid, 0, 0);
    return member->routine(member->argument);
}

static void prepare(void)
{
    anyone_reads = getenv(LL_JOB_VARIABLE) || getenv(ll_setting_table[LL_SET_OUT].variable);
    if (anyone_reads)
        atexit(consider_those_left);
    has_key = !pthread_key_create(&key, end_member);
    pthread_atfork(NULL, NULL, forget_in_child);
    real_create = (create_fn)hook_real_dlsym(RTLD_NEXT, "pthread_create");
}

static void prepare_once(void *unused)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)unused;
    pthread_once(&once, prepare);
}

HOOK_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                               void *(*routine)(void *), void *argument)
{
    if (!real_create)
        ll_aside(prepare_once, NULL);
    if (!real_create)
        return EAGAIN;
    struct pool *pool = pool_of_routine((const void *)routine);
    struct member *member = pool || anyone_reads ? claim() : NULL;
    if (!member) {
        if (pool)
            pool->workers--;
        return real_create(thread, attributes, routine, argument);
    }
    member->routine = routine;
    member->argument = argument;
    member->times = (struct ll_thread_times){0};
    member->created_at = ll_now();
    member->cpu = 0;
    member->answered_for = false;
    member->pool = pool;
    int status = real_create(thread, attributes, start_member, member);
    if (status)
        release(member);
    return status;
}

const struct hook_runtime threads_runtime = {
    .name = "threads",
    .names_itself = true,
    .on_yield = yields_take,
    .on_lookup = pools_look_for_callers,
};
