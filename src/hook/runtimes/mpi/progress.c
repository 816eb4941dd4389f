/* Backing off inside an MPI library's own progress loop.
 *
 * MPICH polls the network at its turns (see mpich.c), and Intel MPI yields (intel.c). Open MPI runs
 * registered callbacks on every turn, and calls sched_yield after those turns that found nothing,
 * if asked to. */
#include "hook/runtimes/mpi/pending.h"

#include "base/imports.h"
#include "base/sleep.h"
#include "hook/loader/start.h"

#include <errno.h>

HOOK_WARM _Atomic bool mpi_progress_reached;

HOOK_WARM static struct {
    bool attached;
    bool watched_on_demand; /* it has the callback only while a wait is in the engine */
    void *set_yield, *add, *unregister;
    _Atomic int askers; /* threads that need it to call sched_yield */
} opal;

static int on_opal_turn(void);

static void start_waiting(struct mpi_thread *thread)
{
    enum mpi_role role = thread->call.row->role;
    mpi_describe(thread, role == MPI_POLL && thread->probing ? MPI_RECEIVE : role);
    hook_turns_begin(&thread->turns);
    /* Open MPI's slowest turns are its own look at timers and sockets, every 10 ms. */
    thread->turns.pace.greedy = !mpi_library.is_open_mpi;
    thread->turns.pace.crowded = ll_engine_crowded() || mpi_library.yields_by_itself;
    if (thread->turns.pace.crowded && !mpi_library.yields_by_itself)
        thread->polls_to_skip = 0;
    if (opal.watched_on_demand)
        HOOK_CALL(opal.add, (word)on_opal_turn);
    mpi_ring_during(thread, &thread->call);
}

static bool is_free_turn(struct mpi_thread *thread)
{
    if (ll_turn_is_free(&thread->turns.pace))
        return true;
    if (hook_mode() != LL_MODE_OFF)
        return false;
    mpi_show_turn(thread, false);
    return true;
}

static inline bool is_plain_turn(struct mpi_thread *thread)
{
    bool plain = ll_turn_is_plain(&thread->turns.pace);
    if (plain && thread->turns.pace.count == 1)
        mpi_ring_during(thread, &thread->call);
    return plain;
}

__attribute__((noinline)) static void back_off(struct mpi_thread *thread, bool moved)
{
    if (is_free_turn(thread))
        return;
    if (!thread->turns.pace.waiting)
        start_waiting(thread);
    moved = hook_turns_next(&thread->turns, moved);
    mpi_show_turn(thread, moved);
    if (!moved)
        return;
    mpi_ring_during(thread, &thread->call);
    if (mpi_library.callers > 1) /* It may have ended another thread's wait. */
        ll_doorbell_tap(mpi_library.bell, LL_CHANNEL_DIRECT, mpi_library.own_bit);
}

void mpi_progress_turn(struct mpi_thread *thread, bool moved)
{
    if (!is_plain_turn(thread)) {
        back_off(thread, moved);
    } else if (!moved) {
        ll_yield();
        thread->has_yielded = true;
    }
}

static void ask_for_yields(struct mpi_thread *thread)
{
    opal.askers += !thread->asked_for_yields;
    thread->asked_for_yields = true;
    HOOK_CALL(opal.set_yield, true);
}

void mpi_progress_poll_turn(struct mpi_thread *thread)
{
    if (!thread->turns.pace.waiting) {
        start_waiting(thread);
        thread->in_idle_loop = true;
        thread->moved = false;
    }
    if (opal.attached && !mpi_library.yields_by_itself)
        ask_for_yields(thread);
    bool moved = thread->moved;
    thread->moved = false;
    back_off(thread, moved);
}

/* The thread, if it is inside a call of the program's that waits. */
HOOK_INLINE struct mpi_thread *waiting_thread(void)
{
    struct mpi_thread *thread = mpi_this_thread;
    if (!thread || !mpi_library.started || !mpi_call_in_progress(thread, __builtin_dwarf_cfa()))
        return NULL;
    if (thread->call.row->role == MPI_POLL && !thread->in_idle_loop)
        return NULL;
    return thread;
}

__attribute__((noinline)) static void network_turn(bool moved)
{
    struct mpi_thread *thread = mpi_library.is_open_mpi ? NULL : waiting_thread();
    if (!thread)
        return;
    if (!mpi_library.is_intel && !atomic_load_explicit(&mpi_progress_reached, memory_order_relaxed))
        mpi_progress_reached = true;
    /* A session is only assumed to be threaded, and takes no lock if it is not. */
    bool locked = mpi_library.threaded && (mpi_library.has_world || thread->locks);
    if (thread->in_idle_loop || locked || mpi_library.is_intel) {
        thread->moved |= moved;
        thread->turn_owed = !thread->in_idle_loop && thread->locks > 0;
    } else {
        mpi_progress_turn(thread, moved);
    }
}

bool mpi_progress_on_network_turn(bool moved)
{
    struct mpi_thread *thread = mpi_this_thread;
    bool in_call = thread && thread->call.seal;
    if (in_call && !(atomic_load_explicit(&mpi_progress_reached, memory_order_relaxed) &&
                     ll_turn_is_plainly_free(&thread->turns.pace)))
        network_turn(moved);
    return in_call;
}

void mpi_progress_on_unlock(struct mpi_thread *thread)
{
    bool moved = thread->moved;
    thread->moved = thread->turn_owed = false;
    if (waiting_thread())
        mpi_progress_turn(thread, moved);
}

__attribute__((hot, noinline)) static int opal_turn(void)
{
    struct mpi_thread *thread = waiting_thread();
    if (!thread)
        return 0;
    if (thread->in_idle_loop) { /* unless a yield follows */
        thread->moved = true;
        return 0;
    }
    if (thread->turns.pace.waiting && !thread->turn_was_idle)
        mpi_progress_turn(thread, true);
    thread->turn_was_idle = false;
    /* Asking for yields slows every turn in the process, so it is done for long waits only. A wait
     * that begins with plain yields has no free turns: is_plain_turn() must see its first. */
    if (!mpi_library.yields_by_itself &&
        (thread->asked_for_yields || thread->turns.pace.plain_waits || !is_free_turn(thread)))
        ask_for_yields(thread);
    return 0;
}

__attribute__((hot)) static int on_opal_turn(void)
{
    struct mpi_thread *thread = mpi_this_thread;
    if (!thread)
        return 0;
    thread->yield_follows = atomic_load_explicit(&opal.askers, memory_order_relaxed);
    if (!thread->call.seal ||
        (!mpi_library.yields_by_itself && ll_turn_is_plainly_free(&thread->turns.pace)))
        return 0;
    return opal_turn();
}

void mpi_progress_end_wait(struct mpi_thread *thread)
{
    if (thread->turns.pace.waiting) {
        hook_turns_end(&thread->turns);
        if (opal.watched_on_demand)
            HOOK_CALL(opal.unregister, (word)on_opal_turn);
    }
    if (thread->asked_for_yields && --opal.askers == 0 && opal.attached)
        HOOK_CALL(opal.set_yield, false);
    thread->asked_for_yields = thread->in_idle_loop = false;
}

/* Whether Lull's back-off stood in for a yield of the library's. */
__attribute__((hot, noinline)) static bool took_yield(const void *caller)
{
    struct mpi_thread *thread = mpi_this_thread->call.seal ? waiting_thread() : NULL;
    bool asked = mpi_this_thread->yield_follows;
    mpi_this_thread->yield_follows = false;
    /* The yields that Lull asks for come to every thread's polls. */
    if (!thread)
        return asked || ll_code_holds(&mpi_intel_asked, caller);
    if (hook_mode() == LL_MODE_OFF) {
        if (mpi_library.yields_by_itself && ++thread->turns.pace.count > LL_PLAIN_YIELDS)
            mpi_show_turn(thread, false);
        return ll_code_holds(&mpi_intel_asked, caller);
    }
    if (thread->looking)
        return true; /* look.c takes the turns. */
    if (thread->in_idle_loop) {
        thread->moved &= !opal.attached;
        return true;
    }
    /* Lull paces MPICH by its other turns. It would take this yield's time for work, and a second
     * yield with no poll between only delays the rank. */
    if (!opal.attached && !mpi_library.is_intel) {
        bool is_second = thread->has_yielded;
        thread->has_yielded = false;
        return thread->turns.pace.waiting || is_second;
    }
    if (thread->turns.pace.waiting &&
        !atomic_load_explicit(&mpi_progress_reached, memory_order_relaxed))
        mpi_progress_reached = true;
    if (is_plain_turn(thread))
        return false;
    thread->turn_was_idle = true;
    thread->turns.pace.crowded |= mpi_library.yields_by_itself;
    bool moved = thread->moved;
    thread->moved = false;
    back_off(thread, moved);
    return true;
}

__attribute__((hot)) enum hook_yield mpi_progress_on_yield(const void *caller, const void *stack)
{
    (void)stack;
    return mpi_this_thread && took_yield(caller) ? HOOK_PAUSED : HOOK_NOT_MINE;
}

bool mpi_progress_needs_yields(void)
{
    enum ll_mode mode = hook_mode();
    return !mpi_library.yields_by_itself && mode != LL_MODE_OFF && mode != LL_MODE_SPIN;
}

void mpi_progress_attach(void)
{
    const void *inside = mpi_library.inside;
    opal.add = hook_find_beside(inside, "opal_progress_register");
    opal.unregister = hook_find_beside(inside, "opal_progress_unregister");
    opal.set_yield = hook_find_beside(inside, "opal_progress_set_yield_when_idle");
    if (!opal.add || !opal.unregister || !opal.set_yield ||
        hook_find_global("sched_yield") != (void *)hook_sched_yield ||
        HOOK_CALL(opal.add, (word)on_opal_turn))
        return;
    opal.attached = true;
    mpi_library.yields_by_itself = (uint8_t)HOOK_CALL(opal.set_yield, true);
    HOOK_CALL(opal.set_yield, mpi_library.yields_by_itself);
    /* Its own yields then say that a wait has begun, and other turns need cost nothing. */
    opal.watched_on_demand = mpi_library.yields_by_itself && !mpi_library.threaded;
    if (opal.watched_on_demand)
        HOOK_CALL(opal.unregister, (word)on_opal_turn);
    mpi_progress_reached = true;
}

void mpi_progress_detach(void)
{
    if (!opal.attached)
        return;
    int saved = errno;
    HOOK_CALL(opal.set_yield, mpi_library.yields_by_itself);
    HOOK_CALL(opal.unregister, (word)on_opal_turn);
    opal.attached = opal.watched_on_demand = false;
    errno = saved;
}
