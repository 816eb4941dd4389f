/* Backing off inside an MPI library's own progress loop.
 *
 * MPICH over UCX calls ucp_worker_progress on every turn. Open MPI runs registered callbacks on
 * every turn, and calls sched_yield after those turns that found nothing, if asked to. */
#include "hook/mpi/mpi.h"

#include "core/sleep.h"

#include <errno.h>

enum {
    FREE_TURNS_WHEN_CROWDED = 1,
    PLAIN_YIELDS = 16,
    PLAIN_WAITS = 32,
};

_Atomic bool mpi_progress_reached;

static struct {
    bool attached, yielded_by_itself;
    bool watched_on_demand; /* it has the callback only while a wait is in the engine */
    void *set_yield, *add, *unregister;
    _Atomic int askers; /* threads that need it to call sched_yield */
} opal;

static int on_opal_turn(void);

static void start_waiting(struct mpi_thread *thread, bool holds_lock)
{
    mpi_describe(&thread->turns.waiter, thread->call.row->role);
    hook_turns_begin(&thread->turns);
    if (holds_lock && mpi_library.threaded)
        thread->turns.waiter.may_sleep = mpi_threads_may_sleep;
    thread->waiting = true;
    thread->crowded = ll_engine_crowded() || opal.yielded_by_itself;
    if (thread->crowded && !opal.yielded_by_itself)
        thread->polls_to_skip = 0;
    if (opal.watched_on_demand)
        HOOK_CALL(opal.add, (word)on_opal_turn);
    mpi_ring_during(thread, &thread->call);
}

static bool is_free_turn(struct mpi_thread *thread)
{
    unsigned free_turns = thread->crowded ? FREE_TURNS_WHEN_CROWDED : HOOK_FREE_TURNS;
    return (++thread->polls <= free_turns && !thread->waiting) || hook_mode() == LL_MODE_OFF;
}

/* Among many ranks to a core, most waits end after a yield or two, and the engine's bookkeeping
 * would show. While yields are known to help, most waits therefore begin with a few plain ones. */
static inline bool is_plain_turn(struct mpi_thread *thread)
{
    if (!thread->plain_waits || thread->waiting || thread->polls >= PLAIN_YIELDS)
        return false;
    if (!thread->polls++) {
        thread->plain_waits--;
        mpi_ring_during(thread, &thread->call);
    }
    return true;
}

__attribute__((noinline)) static void back_off(struct mpi_thread *thread, bool moved,
                                               bool holds_lock)
{
    if (is_free_turn(thread))
        return;
    if (!thread->waiting)
        start_waiting(thread, holds_lock);
    enum ll_action action;
    if (hook_turns_next(&thread->turns, moved, &action))
        mpi_ring_during(thread, &thread->call);
    else if (action == LL_SLEEP && thread->turns.waiter.may_sleep)
        mpi_threads_stir();
}

void mpi_progress_turn(struct mpi_thread *thread, bool moved, bool holds_lock)
{
    if (!is_plain_turn(thread))
        back_off(thread, moved, holds_lock);
    else if (!moved)
        ll_yield();
}

/* The thread, if it is inside a call of the program's that is allowed to block. */
HOOK_INLINE struct mpi_thread *blocked_thread(void)
{
    struct mpi_thread *thread = hook_this_thread ? &hook_this_thread->mpi : NULL;
    if (!thread || !mpi_library.started || !mpi_call_in_progress(thread, __builtin_dwarf_cfa()))
        return NULL;
    return thread->call.row->role == MPI_POLL ? NULL : thread;
}

void mpi_progress_on_ucx_turn(bool moved)
{
    struct mpi_thread *thread = mpi_library.abi == MPI_ABI_OPEN_MPI ? NULL : blocked_thread();
    if (!thread)
        return;
    if (!atomic_load_explicit(&mpi_progress_reached, memory_order_relaxed))
        mpi_progress_reached = true;
    if (!thread->own_loop)
        mpi_progress_turn(thread, moved, true);
}

__attribute__((hot)) static int on_opal_turn(void)
{
    if (!hook_this_thread || !hook_this_thread->mpi.call.seal)
        return 0;
    struct mpi_thread *thread = blocked_thread();
    if (!thread)
        return 0;
    if (thread->waiting && !thread->turn_was_idle)
        mpi_progress_turn(thread, true, false);
    thread->turn_was_idle = false;
    /* Asking for yields slows every turn in the process, so it is done for long waits only. A wait
     * that begins with plain yields has no free turns: is_plain_turn() must see its first. */
    if (!opal.yielded_by_itself &&
        (thread->asked_for_yields || thread->plain_waits || !is_free_turn(thread))) {
        opal.askers += !thread->asked_for_yields;
        thread->asked_for_yields = true;
        HOOK_CALL(opal.set_yield, true);
    }
    return 0;
}

void mpi_progress_end_wait(struct mpi_thread *thread)
{
    if (thread->waiting) {
        /* A wait that ended before its first pause has told the engine nothing about yields. */
        bool paused = thread->turns.waiter.thread;
        ll_waiter_finish(&thread->turns.waiter);
        thread->plain_waits =
            paused && thread->crowded && ll_engine_yields_help() ? PLAIN_WAITS : 0;
        if (opal.watched_on_demand)
            HOOK_CALL(opal.unregister, (word)on_opal_turn);
    }
    if (thread->asked_for_yields && --opal.askers == 0 && opal.attached)
        HOOK_CALL(opal.set_yield, false);
    thread->waiting = thread->asked_for_yields = false;
}

bool mpi_progress_took_yield(struct hook_thread *thread)
{
    if (!opal.attached)
        return false;
    struct mpi_thread *blocked = blocked_thread();
    if (!blocked)
        return thread->mpi_loop.waiting;
    if (is_plain_turn(blocked) || hook_mode() == LL_MODE_OFF)
        return false;
    blocked->turn_was_idle = true;
    blocked->crowded |= opal.yielded_by_itself;
    back_off(blocked, false, false);
    return true;
}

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
    opal.add = hook_find_beside(inside, "opal_progress_register");
    opal.unregister = hook_find_beside(inside, "opal_progress_unregister");
    opal.set_yield = hook_find_beside(inside, "opal_progress_set_yield_when_idle");
    if (!opal.add || !opal.unregister || !opal.set_yield ||
        hook_find_global("sched_yield") != (void *)hook_sched_yield ||
        HOOK_CALL(opal.add, (word)on_opal_turn))
        return;
    opal.attached = true;
    opal.yielded_by_itself = (uint8_t)HOOK_CALL(opal.set_yield, true);
    HOOK_CALL(opal.set_yield, opal.yielded_by_itself);
    /* Its own yields then say that a wait has begun, and other turns need cost nothing. */
    opal.watched_on_demand = opal.yielded_by_itself && !mpi_library.threaded;
    if (opal.watched_on_demand)
        HOOK_CALL(opal.unregister, (word)on_opal_turn);
    mpi_progress_reached = true;
}

void mpi_progress_detach(void)
{
    if (!opal.attached)
        return;
    int saved = errno;
    HOOK_CALL(opal.set_yield, opal.yielded_by_itself);
    HOOK_CALL(opal.unregister, (word)on_opal_turn);
    opal.attached = opal.watched_on_demand = false;
    errno = saved;
}
