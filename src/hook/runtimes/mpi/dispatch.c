/* What each hooked MPI call does. */
#include "hook/runtimes/mpi/quick.h"

enum { ERROR_OTHER = 15 };

static void leave_loop(struct mpi_thread *thread)
{
    if (thread->loop.run.misses)
        thread->polls_to_skip =
            ll_own_loop_first_skip(thread->turns.pace.crowded && mpi_progress_needs_yields());
    hook_loop_break(&thread->loop);
    if (thread->in_idle_loop)
        mpi_progress_end_wait(thread);
    hook_shown_end(&thread->shown);
}

static void keep_polling(struct mpi_thread *thread, struct ll_own_loop *loop)
{
    mpi_show_turn(thread, false);
    bool yields = mpi_progress_needs_yields(), *crowded = &thread->turns.pace.crowded;
    /* The first miss may be the only one. */
    bool due = yields && loop->misses > 1 && ll_own_loop_offers(loop, ll_now());
    if (due || (yields && loop->misses == 1 && !*crowded))
        *crowded = ll_engine_crowded();
    if (due && *crowded) {
        ll_engine_offer_core();
        loop->offered_at = ll_now();
    }
    thread->polls_to_skip =
        ll_own_loop_skip(loop, (yields && *crowded) || mpi_library.yields_by_itself);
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
    thread->probing = hook_layout_of(row)->source >= 0 && (thread->probing || !loop->run.misses);
    if (hook_loop_missed(loop, row, call->args, mpi_flag_at(index, row->arity), result, site))
        mpi_progress_poll_turn(thread);
    else if (thread->in_idle_loop)
        leave_loop(thread);
    else
        keep_polling(thread, &loop->run);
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
    if ((int)result) {
        mpi_ring_during(thread, call);
        return result;
    }
    mpi_ring_after(thread, call->row, call->args);
    mpi_pending_after(call->row, call->args);
    return result;
}

/* Sleeping through a message leaves a rank behind, where some cannot ring it. */
static void let_others_catch_up(void)
{
    if (!mpi_library.is_open_mpi && mpi_progress_reached && hook_mode() != LL_MODE_OFF &&
        !ll_self_world_is_here())
        ll_pause_before_finalize();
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
    if (row->role != MPI_POLL)
        leave_loop(thread);
    word seal;
    mpi_call_begin(thread, row, args, site->stack, &seal);
    int64_t start = mpi_role_blocks(row->role) ? hook_turns_time_call(&thread->turns) : 0;
    word result = act(thread, &thread->call, site);
    mpi_call_end(thread);
    if (start)
        hook_turns_count_call(&thread->turns, start);
    thread->turns.pace.sparse = mpi_library.sparse_turns && mpi_progress_reached;
    thread->unreached = !mpi_progress_reached;
    thread->quick =
        mpi_library.started && (!thread->unreached || thread->brief_looks >= MPI_BRIEF_LOOKS);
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
        if (thread->turns.pace.waiting && row->role > MPI_POLL)
            ll_waiter_saw_progress(&thread->turns.waiter, ll_now());
        return hook_pass(row, args);
    }
    return row->role == MPI_LOCAL ? hook_pass(row, args) : outermost(thread, row, args, site);
}
