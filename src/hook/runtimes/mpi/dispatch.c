/* What each hooked MPI call does. */
#include "hook/runtimes/mpi/quick.h"

#include "base/sleep.h"

#include <errno.h>

/* A switch of process takes a microsecond or two from a loop that works between its polls. */
#define TIME_BETWEEN_YIELDS (50 * LL_US)
#define TIME_TO_CATCH_UP (30 * LL_MS)

enum {
    ERROR_OTHER = 15,
    /* On a crowded host, a polling program offers its core on every so many empty polls. */
    MISSES_PER_YIELD = 16,
};

static void leave_loop(struct mpi_thread *thread)
{
    hook_loop_break(&thread->loop);
    if (thread->in_idle_loop)
        mpi_progress_end_wait(thread);
    thread->polls_to_skip = 0;
    hook_shown_end(&thread->shown);
}

/* A loop that may be at work does not sleep, but ranks that share its core get their turn. */
static void keep_polling(struct mpi_thread *thread, struct hook_loop *loop)
{
    mpi_show_turn(thread, false);
    bool yields = mpi_progress_needs_yields(), due = loop->misses % MISSES_PER_YIELD == 0;
    due = yields && due && ll_now() - thread->offered_at >= TIME_BETWEEN_YIELDS;
    if (yields && (due || (loop->misses == 1 && !thread->crowded)))
        thread->crowded = ll_engine_crowded();
    if (thread->crowded && due) {
        ll_engine_offer_core();
        thread->offered_at = ll_now();
    }
    if (!(yields && thread->crowded) && !mpi_progress_yields_by_itself())
        thread->polls_to_skip = hook_loop_skip(loop);
}

static word poll(struct mpi_thread *thread, const struct mpi_call *call,
                 const struct hook_site *site)
{
    struct hook_loop *loop = &thread->loop;
    struct hook_call *row = call->row;
    word result = hook_pass(row, call->args);
    enum mpi_index index = mpi_index_of(row);
    if ((int)result || !mpi_found_nothing(index, row->arity, call->args)) {
        leave_loop(thread);
        if (!(int)result)
            mpi_ring_after(thread, row, call->args);
        return result;
    }
    if (thread->polls_to_skip) { /* as the short way does, where that is open */
        thread->polls_to_skip--;
        return result;
    }
    thread->probing = hook_layout_of(row)->source >= 0 && (thread->probing || !loop->misses);
    if (hook_loop_missed(loop, row, call->args, mpi_flag_at(index, row->arity), result, site))
        mpi_progress_poll_turn(thread);
    else if (thread->in_idle_loop)
        leave_loop(thread);
    else
        keep_polling(thread, loop);
    return result;
}

static word communicate(struct mpi_thread *thread, const struct mpi_call *call)
{
    enum mpi_role role = call->row->role;
    bool always = mpi_yields_nothing_in(mpi_index_of(call->row));
    bool unreached = mpi_role_blocks(role) && (always || !mpi_progress_reached);
    if (mpi_role_blocks(role))
        mpi_pending_before(call->row, call->args);
    if (unreached)
        mpi_show(thread, BOARD_NO_TURNS);
    word result = unreached && hook_mode() != LL_MODE_OFF ? mpi_call_unreached(thread, call)
                                                          : hook_pass(call->row, call->args);
    if (role == MPI_FREE)
        mpi_era++;
    if ((int)result)
        return result;
    mpi_ring_after(thread, call->row, call->args);
    mpi_pending_after(call->row, call->args);
    return result;
}

/* MPICH 4.0 over UCX's TCP transport hangs in MPI_Finalize if one rank's farewell arrives while
 * another is still in its last call. Sleeping through a message makes that likely, so where some
 * ranks cannot be rung, each gives the others time to wake and leave that call. */
static void let_others_catch_up(void)
{
    if (mpi_library.is_open_mpi || !mpi_progress_reached || hook_mode() == LL_MODE_OFF ||
        ll_self_world_is_here())
        return;
    int saved = errno;
    ll_sleep_until(LL_SLEEP_AUTO, ll_now() + TIME_TO_CATCH_UP);
    errno = saved;
}

static word finalize(const struct mpi_call *call)
{
    if (mpi_index_of(call->row) == INDEX_Finalize)
        mpi_library.has_world = false;
    if (--mpi_library.users > 0) {
        mpi_ring_during(mpi_this_thread, call);
        return hook_pass(call->row, call->args);
    }
    hook_board->leaving = ll_now();
    mpi_show(mpi_this_thread, BOARD_NO_TURNS);
    let_others_catch_up();
    mpi_progress_detach();
    if (mpi_library.bell)
        ll_doorbell_ring(mpi_library.bell, LL_CHANNEL_GROUP, LL_EVERYONE);
    word result = hook_pass(call->row, call->args);
    mpi_library.started = false;
    hook_board->left = ll_now();
    ll_self_leave_ranks();
    return result;
}

static word act(struct mpi_thread *thread, const struct mpi_call *call,
                const struct hook_site *site)
{
    if (call->row->role == MPI_POLL)
        return poll(thread, call, site);
    leave_loop(thread);
    if (call->row->role == MPI_FINALIZE)
        return finalize(call);
    word result = communicate(thread, call);
    if (call->row->role == MPI_INIT && !(int)result)
        mpi_opened(call->row);
    return result;
}

static word outermost(struct mpi_thread *thread, struct hook_call *row, const word *args,
                      const struct hook_site *site)
{
    if (thread->call.seal) /* The last call was left by longjmp. */
        mpi_call_end(thread);
    if (!thread->counted)
        mpi_library.callers++;
    thread->counted = true;
    word seal;
    mpi_call_begin(thread, row, args, site->stack, &seal);
    word result = act(thread, &thread->call, site);
    mpi_call_end(thread);
    thread->unreached = !mpi_progress_reached;
    thread->quick = mpi_library.started && mpi_library.bell &&
                    (!thread->unreached || thread->brief_looks >= MPI_BRIEF_LOOKS);
    return result;
}

word mpi_dispatch(struct hook_call *row, const word *args, const struct hook_site *site)
{
    if (!hook_real(row, mpi_library.inside ? mpi_library.inside : site->caller))
        return ERROR_OTHER;
    if (row->role == MPI_INIT && mpi_library.abi == MPI_ABI_UNSEEN) {
        mpi_identify(row);
        word result = hook_pass(row, args);
        if (mpi_library.abi == MPI_ABI_FOREIGN)
            LL_SELF_PASSED("MPI_Init and all after it, since Lull does not know this MPI's ABI");
        else if (!(int)result)
            mpi_started(row, args);
        return result;
    }
    struct mpi_thread *thread = mpi_library.started ? mpi_thread() : NULL;
    if (!thread)
        return hook_pass(row, args);
    /* The library, a Fortran binding or a profiling tool, calling MPI within the program's call. */
    if (mpi_call_in_progress(thread, site->stack)) {
        if (thread->waiting && row->role > MPI_POLL)
            ll_waiter_saw_progress(&thread->turns.waiter, ll_now());
        return hook_pass(row, args);
    }
    return row->role == MPI_LOCAL ? hook_pass(row, args) : outermost(thread, row, args, site);
}
