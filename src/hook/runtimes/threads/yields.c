/* Loops around sched_yield that belong to no other runtime.
 *
 * A program's own watches memory, so it can never be shown to be idle. It sleeps only on the user's
 * word, and is otherwise timed for the summary.
 *
 * A yield may come from a signal handler, or from under any lock. So until a loop has spun for
 * long, Lull only reads a clock. */
#include "hook/runtimes/threads/threads.h"

#include "base/aside.h"
#include "base/sleep.h"
#include "engine/policy/yielder.h"
#include "engine/waiter.h"
#include "hook/loader/state.h"

#include <signal.h>

/* So many yields are timed as one, since the thread's clock costs as much as a yield. */
enum { YIELDS_PER_LOOK = 256 };

enum owner { OWNER_UNKNOWN, OWNER_PROGRAM, OWNER_NCCL, OWNER_OTHER };

/* Not on the heap, since allocators yield too. */
static LL_THREAD_LOCAL struct {
    const void *caller;
    int64_t began, looked_at;
    int yields;
    enum owner owner;
    bool sleeps;
} loop;

struct sleeper {
    struct ll_waiter waiter;
    int64_t left_at;
    bool slept;
};
static LL_THREAD_LOCAL struct sleeper *sleeper;

/* A library that has one of these is not the program. An allocator yields for its locks, which
 * Lull's own work would need, and UCX while libc's mmap holds a jump to itself. The others yield
 * within calls that move data or compute. */
static const char others[][24] = {"malloc",         "PMPI_Init",
                                  "opal_progress",  "shmem_init",
                                  "fi_getinfo",     "ucp_init_version",
                                  "ucs_async_poll", "__kmpc_fork_call",
                                  "exec_blas",      "mkl_serv_thread_yield",
                                  "mkl_blas_dgemm", "ucm_set_event_handler"};

static void adopt(void *object)
{
    loop.owner = nccl_recognise(object) ? OWNER_NCCL : OWNER_PROGRAM;
}

/* The others are told apart on the caller's stack, since going aside may call mmap. */
static void find_owner(void)
{
    struct object object = object_at(loop.caller);
    for (size_t i = 0; i < LL_COUNT(others); i++)
        if (object_function(&object, others[i]).start)
            loop.owner = OWNER_OTHER;
    if (loop.owner == OWNER_UNKNOWN)
        ll_aside(adopt, &object);
}

static bool may_sleep(void)
{
    return ll_setting(LL_SET_POLL_LOOPS) == LL_LOOPS_ALWAYS && hook_mode() != LL_MODE_OFF;
}

static void end_wait(void *state)
{
    struct sleeper *ended = state;
    ll_waiter_finish_at(&ended->waiter, ended->left_at);
    *ended = (struct sleeper){0};
}

static enum hook_yield pause_loop(void)
{
    if (!sleeper && !hook_state_create(&sleeper, sizeof *sleeper, end_wait))
        return HOOK_NOT_MINE;
    int64_t now = ll_now();
    if (sleeper->left_at && ll_yielder_worked(now - sleeper->left_at, 1, sleeper->slept))
        end_wait(sleeper);
    enum ll_action action = ll_waiter_pause(&sleeper->waiter);
    /* The program asked for a yield, and whoever it waits for may need the core. */
    if (action == LL_SPIN)
        ll_yield();
    sleeper->slept = action == LL_SLEEP;
    sleeper->left_at = ll_now();
    loop.sleeps = may_sleep();
    return HOOK_PAUSED;
}

/* A handler runs with its signal blocked. */
static bool may_be_in_handler(void)
{
    sigset_t blocked = {0};
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return !sigisemptyset(&blocked);
}

/* By the thread's own clock, as a yield may last for another's time slice. */
static void watch_loop(void)
{
    int64_t now = ll_clock(CLOCK_THREAD_CPUTIME_ID), span = now - loop.looked_at;
    loop.looked_at = now;
    if (!loop.began || span < 0 /* in a forked child */ ||
        ll_yielder_worked(span, YIELDS_PER_LOOK, false))
        loop.began = now;
    if (now - loop.began < LL_YIELDER_NOTICED)
        return;
    if (loop.owner == OWNER_UNKNOWN && !may_be_in_handler())
        find_owner();
    if (loop.owner != OWNER_PROGRAM || ll_setting(LL_SET_POLL_LOOPS) == LL_LOOPS_OFF ||
        hook_mode() == LL_MODE_OFF)
        return;
    ll_self_uses("sched_yield");
    if (this_member)
        this_member->answered_for = true;
    loop.sleeps = may_sleep();
    if (!loop.sleeps)
        ll_count(&ll_self()->polled, span);
}

__attribute__((noinline)) static enum hook_yield take(void)
{
    if (loop.sleeps)
        return pause_loop();
    if (loop.owner == OWNER_NCCL)
        return nccl_take_yield();
    loop.yields = 0;
    if (loop.owner != OWNER_OTHER)
        watch_loop();
    if (loop.owner == OWNER_PROGRAM && !loop.sleeps) {
        loop.yields = YIELDS_PER_LOOK - 1;
        hook_own_yields = (struct hook_own_yields){loop.caller, YIELDS_PER_LOOK - 1};
    }
    return HOOK_NOT_MINE;
}

/* One loop is followed at a time, and another takes over once it has yielded more often lately. */
__attribute__((hot)) enum hook_yield yields_take(const void *caller, const void *stack)
{
    (void)stack;
    if (caller != loop.caller) {
        if (--loop.yields > -YIELDS_PER_LOOK && loop.caller)
            return HOOK_NOT_MINE;
        loop = (__typeof__(loop)){.caller = caller};
    }
    if (loop.yields < YIELDS_PER_LOOK && ++loop.yields < YIELDS_PER_LOOK)
        return HOOK_NOT_MINE;
    return take();
}
