/* Backing off inside an MPI library's own progress loop.
 *
 * MPICH polls UCX or libfabric on every turn (see mpich.c). Intel MPI yields when it is
 * oversubscribed; making it yield otherwise would add 140 ns to every message. Open MPI runs
 * registered callbacks on every turn, and calls sched_yield after those turns that found nothing,
 * if asked to. */
#include "hook/runtimes/mpi/pending.h"

#include "base/imports.h"
#include "base/sleep.h"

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
    struct ll_code code;
    _Atomic int askers; /* threads that need it to call sched_yield */
} opal;

static int on_opal_turn(void);

static void start_waiting(struct mpi_thread *thread)
{
    enum mpi_role role = thread->call.row->role;
    mpi_describe(thread, role == MPI_POLL && thread->probing ? MPI_RECEIVE : role);
    hook_turns_begin(&thread->turns);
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
    if (++thread->polls <= free_turns && !thread->waiting)
        return true;
    if (hook_mode() != LL_MODE_OFF)
        return false;
    mpi_show_turn(thread, false);
    return true;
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

__attribute__((noinline)) static void back_off(struct mpi_thread *thread, bool moved)
{
    if (is_free_turn(thread))
        return;
    if (!thread->waiting)
        start_waiting(thread);
    moved = hook_turns_next(&thread->turns, moved);
    mpi_show_turn(thread, moved);
    if (!moved)
        return;
    mpi_ring_during(thread, &thread->call);
    if (mpi_library.callers > 1 && mpi_library.bell) /* It may have ended another thread's wait. */
        ll_doorbell_tap(mpi_library.bell, LL_CHANNEL_DIRECT, mpi_library.own_bit);
}

void mpi_progress_turn(struct mpi_thread *thread, bool moved)
{
    if (!is_plain_turn(thread))
        back_off(thread, moved);
    else if (!moved)
        ll_yield();
}

static void ask_for_yields(struct mpi_thread *thread)
{
    opal.askers += !thread->asked_for_yields;
    thread->asked_for_yields = true;
    HOOK_CALL(opal.set_yield, true);
}

void mpi_progress_poll_turn(struct mpi_thread *thread)
{
    if (!thread->waiting) {
        start_waiting(thread);
        thread->in_idle_loop = true;
        thread->moved = false;
    }
    if (opal.attached && !opal.yielded_by_itself)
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

static void network_turn(bool moved)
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
    bool in_call = mpi_this_thread && mpi_this_thread->call.seal;
    if (in_call)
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

__attribute__((hot)) static int on_opal_turn(void)
{
    if (!mpi_this_thread || !mpi_this_thread->call.seal)
        return 0;
    struct mpi_thread *thread = waiting_thread();
    if (!thread)
        return 0;
    if (thread->in_idle_loop) { /* unless a yield follows */
        thread->moved = true;
        return 0;
    }
    if (thread->waiting && !thread->turn_was_idle)
        mpi_progress_turn(thread, true);
    thread->turn_was_idle = false;
    /* Asking for yields slows every turn in the process, so it is done for long waits only. A wait
     * that begins with plain yields has no free turns: is_plain_turn() must see its first. */
    if (!opal.yielded_by_itself &&
        (thread->asked_for_yields || thread->plain_waits || !is_free_turn(thread)))
        ask_for_yields(thread);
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
    thread->waiting = thread->asked_for_yields = thread->in_idle_loop = false;
}

/* Whether Lull's back-off stood in for a yield of the library's. */
static bool took_yield(const void *caller)
{
    struct mpi_thread *thread = mpi_this_thread->call.seal ? waiting_thread() : NULL;
    /* The yields that a waiting thread asks for come to every thread's polls. */
    if (!thread)
        return opal.askers && ll_code_holds(&opal.code, caller);
    if (hook_mode() == LL_MODE_OFF)
        return false;
    if (thread->looking)
        return true; /* look.c takes the turns. */
    if (thread->in_idle_loop) {
        thread->moved &= !opal.attached;
        return true;
    }
    /* Lull is pacing MPICH by its other turns, and would take the yield's time for work. */
    if (!opal.attached && !mpi_library.is_intel)
        return thread->waiting;
    if (thread->waiting && !atomic_load_explicit(&mpi_progress_reached, memory_order_relaxed))
        mpi_progress_reached = true;
    if (is_plain_turn(thread))
        return false;
    thread->turn_was_idle = true;
    thread->crowded |= opal.yielded_by_itself;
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

bool mpi_progress_yields_by_itself(void)
{
    return opal.yielded_by_itself;
}

bool mpi_progress_needs_yields(void)
{
    enum ll_mode mode = hook_mode();
    return !opal.yielded_by_itself && mode != LL_MODE_OFF && mode != LL_MODE_SPIN;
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
    opal.code = ll_code_of("libopen-pal");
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
