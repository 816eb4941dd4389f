/* Backing off inside an MPI library's own progress loop.
 *
 * MPICH over UCX calls ucp_worker_progress on every turn. Open MPI runs registered callbacks on
 * every turn, and calls sched_yield after those turns that found nothing, if asked to. */
#include "hook/mpi/mpi.h"

#include "core/sleep.h"

#include <errno.h>
#include <sched.h>

enum {
    /* A wait that is as short as a message's latency ends within these turns, untouched. */
    FREE_TURNS = 200,
    FREE_TURNS_WHEN_CROWDED = 1,
    PLAIN_YIELDS = 16,
    PLAIN_WAITS = 32,
    /* Libraries look at some transports only on every few turns. */
    TURNS_TO_LOOK = 16,
    HEAVY_POLLS_FOR_PROGRESS = 4,
};
#define HEAVY_POLL (2 * LL_US)
#define HEAVY_POLL_MEMORY (200 * LL_US)

_Atomic bool mpi_progress_reached;

static struct {
    bool attached, yielded_by_itself;
    void *set_yield, *unregister;
    _Atomic int askers; /* threads that need it to call sched_yield */
} opal;

/* A large message moves through shared memory a piece per turn, and nobody tells Lull. */
static bool library_was_busy(struct mpi_thread *thread, int64_t now)
{
    int64_t took = now - thread->left_at;
    if (!thread->left_at)
        return false;
    if (!thread->quickest_poll || took < thread->quickest_poll)
        thread->quickest_poll = took;
    if (took < HEAVY_POLL + 4 * thread->quickest_poll)
        return false;
    if (now - took - thread->heavy_since > HEAVY_POLL_MEMORY)
        thread->heavy_polls = 0;
    thread->heavy_since = now;
    return ++thread->heavy_polls >= HEAVY_POLLS_FOR_PROGRESS;
}

static void start_waiting(struct mpi_thread *thread, bool holds_lock)
{
    mpi_describe(&thread->waiter, thread->call.row->role);
    thread->waiter.polls_to_look = TURNS_TO_LOOK;
    if (holds_lock && mpi_library.threaded)
        thread->waiter.may_sleep = mpi_threads_may_sleep;
    thread->waiting = true;
    thread->crowded = ll_engine_crowded() || opal.yielded_by_itself;
    if (thread->crowded && !opal.yielded_by_itself)
        thread->polls_to_skip = 0;
    thread->left_at = 0;
    mpi_ring_during(thread, &thread->call);
}

static bool is_free_turn(struct mpi_thread *thread)
{
    unsigned free_turns = thread->crowded ? FREE_TURNS_WHEN_CROWDED : FREE_TURNS;
    return (++thread->polls <= free_turns && !thread->waiting) || hook_mode() == LL_MODE_OFF;
}

/* Among many ranks to a core, most waits end after a yield or two, and the engine's bookkeeping
 * would show. While yields are known to help, most waits therefore begin with a few plain ones. */
static bool yielded_plainly(struct mpi_thread *thread, bool moved)
{
    if (!thread->plain_waits || thread->waiting || thread->polls >= PLAIN_YIELDS)
        return false;
    if (!thread->polls++) {
        thread->plain_waits--;
        mpi_ring_during(thread, &thread->call);
    }
    if (!moved)
        ll_yield();
    return true;
}

void mpi_progress_turn(struct mpi_thread *thread, bool moved, bool holds_lock)
{
    if (yielded_plainly(thread, moved) || is_free_turn(thread))
        return;
    if (!thread->waiting)
        start_waiting(thread, holds_lock);
    int64_t now = ll_now();
    if (library_was_busy(thread, now) || moved) {
        ll_waiter_saw_progress(&thread->waiter, now);
        mpi_ring_during(thread, &thread->call);
        thread->left_at = now;
        return;
    }
    enum ll_action action = ll_waiter_pause(&thread->waiter);
    if (action == LL_SLEEP && thread->waiter.may_sleep)
        mpi_threads_stir();
    /* The first turn after a sleep is slow for want of a warm cache. */
    thread->left_at = action == LL_SPIN ? now : action == LL_YIELD ? ll_now() : 0;
}

/* The thread, if it is inside a call of the program's that is allowed to block. */
static struct mpi_thread *blocked_thread(void)
{
    struct mpi_thread *thread = hook_this_thread ? &hook_this_thread->mpi : NULL;
    if (!thread || !mpi_library.started || !mpi_call_in_progress(thread, __builtin_dwarf_cfa()))
        return NULL;
    return thread->call.row->role == MPI_POLL ? NULL : thread;
}

HOOK_EXPORT unsigned ucp_worker_progress(void *worker);
unsigned ucp_worker_progress(void *worker)
{
    static struct hook_call row = {.name = "ucp_worker_progress"};
    unsigned (*real)(void *) = (unsigned (*)(void *))hook_real(&row, __builtin_return_address(0));
    unsigned events = real ? real(worker) : 0;
    struct mpi_thread *thread = mpi_library.abi == MPI_ABI_OPEN_MPI ? NULL : blocked_thread();
    if (thread) {
        if (!atomic_load_explicit(&mpi_progress_reached, memory_order_relaxed))
            mpi_progress_reached = true;
        if (!thread->own_loop)
            mpi_progress_turn(thread, events, true);
    }
    return events;
}

static int on_opal_turn(void)
{
    if (!hook_this_thread || !hook_this_thread->mpi.call.seal)
        return 0;
    struct mpi_thread *thread = blocked_thread();
    if (!thread)
        return 0;
    if (thread->waiting && !thread->turn_was_idle)
        mpi_progress_turn(thread, true, false);
    thread->turn_was_idle = false;
    /* Asking for yields slows every turn in the process, so it is done for long waits only. */
    if (!opal.yielded_by_itself && (thread->asked_for_yields || !is_free_turn(thread))) {
        opal.askers += !thread->asked_for_yields;
        thread->asked_for_yields = true;
        HOOK_CALL(opal.set_yield, true);
    }
    return 0;
}

void mpi_progress_end_wait(struct mpi_thread *thread)
{
    if (thread->waiting) {
        ll_waiter_finish(&thread->waiter);
        thread->plain_waits = thread->crowded && ll_engine_yields_help() ? PLAIN_WAITS : 0;
    }
    if (thread->asked_for_yields && --opal.askers == 0 && opal.attached)
        HOOK_CALL(opal.set_yield, false);
    thread->waiting = thread->asked_for_yields = false;
}

static int own_sched_yield(void)
{
    if (opal.attached && hook_this_thread && hook_mode() != LL_MODE_OFF) {
        struct mpi_thread *thread = blocked_thread();
        if (thread) {
            thread->turn_was_idle = true;
            thread->crowded |= opal.yielded_by_itself;
            mpi_progress_turn(thread, false, false);
        }
        if (thread || hook_this_thread->mpi_loop.waiting)
            return 0;
    }
    /* Straight to the kernel: an allocator may yield at a moment when dlsym is not safe. */
    ll_yield();
    return 0;
}
HOOK_EXPORT int sched_yield(void) __attribute__((alias("own_sched_yield")));

bool mpi_progress_needs_yields(void)
{
    enum ll_mode mode = hook_mode();
    return !opal.yielded_by_itself && mode != LL_MODE_OFF && mode != LL_MODE_SPIN;
}

void mpi_progress_attach(void)
{
    if (mpi_library.abi != MPI_ABI_OPEN_MPI)
        return;
    const void *inside = mpi_library.inside;
    void *add = hook_find_beside(inside, "opal_progress_register");
    opal.unregister = hook_find_beside(inside, "opal_progress_unregister");
    opal.set_yield = hook_find_beside(inside, "opal_progress_set_yield_when_idle");
    if (!add || !opal.unregister || !opal.set_yield ||
        hook_find_global("sched_yield") != (void *)own_sched_yield ||
        HOOK_CALL(add, (word)on_opal_turn))
        return;
    opal.attached = true;
    opal.yielded_by_itself = (uint8_t)HOOK_CALL(opal.set_yield, true);
    HOOK_CALL(opal.set_yield, opal.yielded_by_itself);
    mpi_progress_reached = true;
}

void mpi_progress_detach(void)
{
    if (!opal.attached)
        return;
    int saved = errno;
    HOOK_CALL(opal.set_yield, opal.yielded_by_itself);
    HOOK_CALL(opal.unregister, (word)on_opal_turn);
    opal.attached = false;
    errno = saved;
}
