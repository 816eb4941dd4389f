/* What each hooked MPI call does. */
#include "hook/mpi/quick.h"

#include "core/sleep.h"

#include <errno.h>

#define TIME_TO_CATCH_UP (30 * LL_MS)

enum {
    ERROR_OTHER = 15,
    /* On a crowded host, a polling program offers its core on every so many empty polls. */
    MISSES_PER_YIELD = 16,
};

static void describe_poll_loop(struct ll_waiter *waiter)
{
    mpi_describe(waiter, hook_this_thread->mpi.probing ? MPI_RECEIVE : MPI_POLL);
}

static void after_poll(struct hook_thread *thread, const struct mpi_call *call,
                       const struct hook_site *site)
{
    static const struct hook_loop_style style = {HOOK_PEER_LOOP, .describe = describe_poll_loop};
    struct hook_loop *loop = &thread->mpi_loop;
    struct mpi_thread *mpi = &thread->mpi;
    if (!mpi_found_nothing(mpi_index_of(call->row), call->row->arity, call->args)) {
        hook_loop_break(loop);
        mpi_ring_after(mpi, call->row, call->args);
        return;
    }
    mpi->probing = hook_layout_of(call->row)->source >= 0 && (mpi->probing || !loop->misses);
    bool yields = mpi_progress_needs_yields();
    bool due = loop->misses % MISSES_PER_YIELD == MISSES_PER_YIELD - 1;
    if (yields && !loop->waiting && (due || (!loop->misses && !mpi->crowded)))
        mpi->crowded = ll_engine_crowded();
    yields &= mpi->crowded;
    if (yields && !loop->waiting && due)
        ll_engine_offer_core();
    hook_loop_missed(loop, &style, site);
    if (!yields)
        mpi->polls_to_skip = hook_loop_may_skip(loop) ? HOOK_POLLS_SKIPPED : 0;
}

static word poll(struct hook_thread *thread, const struct mpi_call *call,
                 const struct hook_site *site)
{
    hook_loop_before_poll(&thread->mpi_loop);
    word result = hook_pass(call->row, call->args);
    if (!(int)result)
        after_poll(thread, call, site);
    return result;
}

static word communicate(struct mpi_thread *thread, const struct mpi_call *call)
{
    enum mpi_role role = call->row->role;
    bool unreached = mpi_role_blocks(role) &&
                     !atomic_load_explicit(&mpi_progress_reached, memory_order_relaxed) &&
                     hook_mode() != LL_MODE_OFF;
    word result;
    if (!unreached || !mpi_fall_back(thread, call, &result)) {
        if (unreached) /* It cannot ring once it is inside. */
            mpi_ring_during(thread, call);
        result = hook_pass(call->row, call->args);
        if (unreached && !mpi_progress_reached)
            ll_self_passed(LL_PASS_MPI_UNREACHED);
    }
    if (role == MPI_FREE)
        mpi_forget_peers();
    if (!(int)result)
        mpi_ring_after(thread, call->row, call->args);
    return result;
}

/* MPICH 4.0 over UCX's TCP transport hangs in MPI_Finalize if one rank's farewell arrives while
 * another is still in its last call. Sleeping through a message makes that likely, so where some
 * ranks cannot be rung, each gives the others time to wake and leave that call. */
static void let_others_catch_up(void)
{
    if (mpi_library.abi == MPI_ABI_OPEN_MPI || !mpi_progress_reached || ll_self_world_is_here())
        return;
    int saved = errno;
    ll_sleep_until(LL_SLEEP_AUTO, ll_now() + TIME_TO_CATCH_UP);
    errno = saved;
}

static word finalize(const struct mpi_call *call)
{
    let_others_catch_up();
    mpi_progress_detach();
    if (mpi_library.bell)
        ll_doorbell_ring(mpi_library.bell, LL_CHANNEL_GROUP, LL_EVERYONE);
    word result = hook_pass(call->row, call->args);
    mpi_library.started = false;
    ll_self_leave_ranks();
    return result;
}

static word act(struct hook_thread *thread, const struct mpi_call *call,
                const struct hook_site *site)
{
    if (call->row->role == MPI_POLL)
        return poll(thread, call, site);
    hook_loop_break(&thread->mpi_loop);
    if (call->row->role == MPI_FINALIZE)
        return finalize(call);
    return communicate(&thread->mpi, call);
}

static word outermost(struct hook_thread *thread, struct hook_call *row, const word *args,
                      const struct hook_site *site)
{
    struct mpi_thread *mpi = &thread->mpi;
    /* A call that was left by longjmp is still counted among those inside. */
    if (mpi->call.seal)
        mpi_call_end(mpi);
    else if (mpi_library.threaded)
        mpi_threads_enter();
    word seal;
    mpi_call_begin(mpi, row, args, site->stack, &seal);
    word result = act(thread, &mpi->call, site);
    mpi_call_end(mpi);
    mpi->quick =
        mpi_library.started && mpi_library.bell && !mpi_library.threaded && mpi_progress_reached;
    if (mpi_library.threaded)
        mpi_threads_leave();
    return result;
}

/* Even a local call may need the lock that a sleeping thread holds. */
static word local(const struct hook_call *row, const word *args)
{
    if (!mpi_library.threaded)
        return hook_pass(row, args);
    mpi_threads_enter();
    word result = hook_pass(row, args);
    mpi_threads_leave();
    return result;
}

word mpi_dispatch(struct hook_call *row, const word *args, const struct hook_site *site)
{
    if (!hook_real(row, site->caller))
        return ERROR_OTHER;
    if (row->role == MPI_INIT && mpi_library.abi == MPI_ABI_UNSEEN) {
        mpi_identify(row);
        word result = hook_pass(row, args);
        if (mpi_library.abi == MPI_ABI_FOREIGN)
            ll_self_passed(LL_PASS_MPI_UNKNOWN);
        else if (!(int)result)
            mpi_started();
        return result;
    }
    struct hook_thread *thread = mpi_library.started ? hook_thread() : NULL;
    if (!thread)
        return hook_pass(row, args);
    /* The library, a Fortran binding or a profiling tool, calling MPI within the program's call. */
    if (mpi_call_in_progress(&thread->mpi, site->stack)) {
        if (thread->mpi.waiting && row->role > MPI_POLL)
            ll_waiter_saw_progress(&thread->mpi.turns.waiter, ll_now());
        return hook_pass(row, args);
    }
    return row->role == MPI_LOCAL ? local(row, args) : outermost(thread, row, args, site);
}
