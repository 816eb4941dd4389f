/* Thread pools, and other threads that spin by themselves.
 *
 * A pool's threads wait in a loop that calls nothing, for a time that one variable of their runtime
 * holds, and then sleep until the runtime wakes them. So there is no turn to take: Lull sets that
 * variable, the *knob*. It learns of a pool when that creates a thread, and looks at it again from
 * the program's own calls to it. It has no thread of its own. */
#ifndef LULL_HOOK_RUNTIMES_THREADS_THREADS_H
#define LULL_HOOK_RUNTIMES_THREADS_THREADS_H

#include "engine/policy/pool.h"
#include "engine/profile_format.h"
#include "hook/loader/runtime.h"
#include "hook/runtimes/threads/objects.h"

enum { MOST_POOLS = 8 };

struct knob {
    void *variable;
    size_t size;
    uint64_t stock; /* its value without Lull */
    int64_t spin;   /* and how long that spins */
};

/* One loaded copy of a runtime. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what calls write has its own lines
struct pool {
    _Alignas(64) struct ll_code code;
    struct knob knob;           /* `variable` is NULL if the pool is left alone */
    struct ll_code dispatch[2]; /* OpenBLAS's functions that hand out work; zeros for OpenMP */
    int (*blocktime)(void);     /* kmp_get_blocktime, or NULL */
    bool yields;                /* as its threads spin */
    _Atomic int64_t next_look;
    _Atomic int64_t set_until; /* the program has lately had a block time of its own */

    _Alignas(64) _Atomic int workers;
    _Atomic int64_t meetings;                                /* since the last look */
    _Atomic int64_t count[LL_POOL_BINS], time[LL_POOL_BINS]; /* of gaps, since the last look */

    /* The rest is under the lock. */
    struct profile_pool note;
    struct ll_pool_policy policy;
    int64_t used_at, counted_at, process_time, switches;
    bool was_short, callers_sought;
    bool calls_uncounted; /* it has been called since its threads were counted */
    int resting;          /* workers that have had no work lately, as when teams have shrunk */
    int caller;           /* the thread that last gave it work */
    struct ll_thread_times caller_times;
};

/* ---- kinds.c: what is known of each runtime ---- */

/* Whether a thread that starts at `routine` is a pool's. If so, and unless `pool` is NULL,
 * fills in its code, knob and note. */
bool kind_recognise(const struct object *object, const void *routine, struct pool *pool);

/* Whether the calling thread has asked LLVM's or Intel's runtime for a block time of its own. */
bool kind_program_chose(const struct pool *pool);

/* ---- pools.c: the process's pools ---- */

extern struct pool pools[MOST_POOLS];
extern _Atomic int pool_count;

/* Before a thread is created. Returns the pool that it will work for, or NULL. */
struct pool *pool_of_routine(const void *routine);

/* The pool whose code holds `address`, or NULL; not one whose library has been closed. */
struct pool *pool_loaded_at(const void *address);

/* Notes a call to a pool. `is_meeting` says that a whole team starts or meets, so that one
 * thread's calls tell of all. Returns how many calls may now go unnoted. */
int pool_called(struct pool *pool, bool is_meeting);

/* Looks for callers of the pools in libraries that have been loaded since the last time. */
void pools_look_for_callers(void);

/* ---- look.c: gathering a pool's evidence, and setting its knob ---- */

/* Aside, and under the lock. */
void pool_look(struct pool *pool, bool has_work);

/* ---- gates.c: being told of the program's calls to a pool ---- */

/* These are called aside, and under the lock. The first returns whether the calls can be seen. */
bool gates_watch(struct pool *pool);
void gates_follow_loader(void);

/* False once a caller could not be watched, so that a knob might be left at a stale value. */
bool gates_see_all(void);

/* ---- members.c: the threads that are started ---- */

struct member {
    _Atomic bool taken;
    _Atomic bool answered_for; /* it is no stranger, or has been noted as one */
    _Atomic int tid;           /* 0 until it runs, and after its end */
    struct pool *_Atomic pool;
    void *(*routine)(void *), *argument;
    _Atomic int64_t created_at;
    _Atomic int64_t cpu;          /* as last read */
    struct ll_thread_times times; /* under the pools' lock */
};

extern LL_THREAD_LOCAL struct member *this_member;

/* The first of `*count` members, of which some are not in use. */
struct member *members(int *count);

/* Reads its CPU time again, and returns how much that has grown. */
int64_t member_read_cpu(struct member *member);

/* ---- notes.c: telling the summary and the report ---- */

/* Aside. Adds the note, or renews the one with this runtime, file and kind of state. */
void note_publish(const struct profile_pool *note);

/* Aside. Notes a thread of no pool's, if it has used `cpu` and slept so seldom that it may spin. */
void note_thread(const void *routine, int64_t cpu, int64_t sleeps);

/* A thread that has used less is not worth a note. */
#define NOTABLE_CPU (100 * LL_MS)

/* ---- yields.c and nccl.c: loops around sched_yield ---- */

enum hook_yield yields_take(const void *caller, const void *stack);

/* Aside. Whether `object` holds NCCL; if so, its sockets are watched from now on. */
bool nccl_recognise(const struct object *object);
enum hook_yield nccl_take_yield(void);

/* The settings in force; the facts about the host are left as zeros. */
struct ll_rules threads_rules(void);

#endif
