/* This process's own entry in its job. It joins on first use, and again after a fork. */
#ifndef LULL_ENGINE_JOB_SELF_H
#define LULL_ENGINE_JOB_SELF_H

#include "engine/job/job.h"

struct ll_self {
    struct ll_process *_Atomic process;
    struct ll_job *job; /* NULL if no shared memory could be had */
    int fd;             /* the job's, unless the program has closed it */
    uint64_t inode;
};
extern struct ll_self ll_self_state;

/* Never fails, and keeps errno: without a job the entry is private. */
struct ll_process *ll_self_join(void);

static inline struct ll_process *ll_self(void)
{
    struct ll_process *process = atomic_load_explicit(&ll_self_state.process, memory_order_acquire);
    return process ? process : ll_self_join();
}

static inline struct ll_job *ll_self_job(void)
{
    ll_self();
    return ll_self_state.job;
}

/* Without a job nobody can ring, and sleeps end at their time-outs. */
static inline struct ll_doorbell *ll_self_bell(void)
{
    static struct ll_doorbell private_bell;
    return ll_self_job() ? &ll_self_job()->bell : &private_bell;
}

static inline int64_t ll_setting(enum ll_setting_id id)
{
    return atomic_load_explicit(&ll_self()->settings.value[id], memory_order_relaxed);
}

static inline void ll_count(_Atomic int64_t *counter, int64_t amount)
{
    if (amount)
        atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

static inline void ll_raise(_Atomic int64_t *record, int64_t value)
{
    int64_t most = *record;
    while (value > most && !atomic_compare_exchange_weak(record, &most, value))
        continue;
}

/* Notes that this process has called a runtime. */
void ll_self_uses(const char *runtime);

/* Counts a call that was left alone. The summary gives the reason, a constant text. */
#define LL_SELF_PASSED(reason)           \
    do {                                 \
        static _Atomic int number;       \
        ll_self_passed(reason, &number); \
    } while (0)
void ll_self_passed(const char *reason, _Atomic int *number);

/* Counts this process as a rank that competes for the host's cores, until it leaves. A program
 * that uses both MPI and OpenSHMEM enters and leaves twice, and counts once. */
void ll_self_enter_ranks(int rank, int world);
void ll_self_leave_ranks(void);

/* Whether all ranks of this process's world share its job, and so its doorbell. */
bool ll_self_world_is_here(void);

#endif
