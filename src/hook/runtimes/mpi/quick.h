/* The short way through the calls that latency-bound programs make millions of times a second.
 * It is inlined into each wrapper, where role and arity are constants and arguments stay in
 * registers. Anything out of the ordinary goes to mpi_dispatch(). */
#ifndef LULL_HOOK_RUNTIMES_MPI_QUICK_H
#define LULL_HOOK_RUNTIMES_MPI_QUICK_H

#include "hook/runtimes/mpi/pending.h"

#define MPI_IS_INLINED(index, role)                                             \
    ((role) == MPI_POLL || (role) == MPI_SEND || (role) == MPI_RECEIVE ||       \
     (role) == MPI_COMPLETE || (role) == MPI_GROUP || (index) == INDEX_Start || \
     (index) == INDEX_Put || (index) == INDEX_Get)

enum { MPI_SMALL_COUNT = 256 };

/* The argument that points to a poll's flag, or to its count of results. */
HOOK_INLINE int mpi_flag_at(enum mpi_index index, int arity)
{
    return index == INDEX_Improbe                                              ? 3
           : index == INDEX_Testsome || index == INDEX_Request_get_status_some ? 2
           : index == INDEX_Parrived || index == INDEX_Win_test                ? arity - 1
                                                                               : arity - 2;
}

/* After a poll that succeeded. */
HOOK_INLINE bool mpi_found_nothing(enum mpi_index index, int arity, const word *args)
{
    const int *flag = (const int *)args[mpi_flag_at(index, arity)];
    return flag && !*flag;
}

/* `seal` is a variable in the wrapper's frame. */
HOOK_INLINE void mpi_call_begin(struct mpi_thread *thread, struct hook_call *row, const word *args,
                                const word *stack, word *seal)
{
    *seal = mpi_seal_for(seal);
    thread->call = (struct mpi_call){row, args, seal, stack - 1, stack[-1]};
    thread->turns.pace.count = 0;
    /* A poll makes its own progress. */
    if (__builtin_expect(mpi_library.shares_progress, 0) && row->role != MPI_POLL)
        ll_doorbell_tap(mpi_library.bell, LL_CHANNEL_DIRECT, mpi_library.own_bit);
}

HOOK_INLINE void mpi_call_end(struct mpi_thread *thread)
{
    if ((thread->turns.pace.waiting || thread->asked_for_yields) && !thread->in_idle_loop)
        mpi_progress_end_wait(thread);
    if (thread->shown.since && thread->call.row->role != MPI_POLL)
        hook_shown_end(&thread->shown);
    thread->call.seal = NULL;
    ll_turns_return_plain(&thread->turns.pace, hook_plain_yields);
    hook_plain_yields = 0;
}

#define MPI_HAS_SHORTCUT(index, role)                                       \
    ((role) == MPI_POLL || (role) == MPI_LOCAL || (index) == INDEX_Isend || \
     (index) == INDEX_Issend || (index) == INDEX_Irecv)

/* The real function, if a call that does not block needs nothing done after it but to note its
 * request. Without one, the wrapper jumps there and leaves the stack as it would be without Lull. A
 * rank that falls asleep during the call is not rung, but its first sleep is a short one. */
HOOK_INLINE void *mpi_shortcut(enum mpi_index index, enum mpi_role role, struct hook_call *row,
                               const word *args)
{
    enum { DEST = 3, COMM = 5 };
    bool sends = role == MPI_POST && index != INDEX_Irecv;
    if ((index == INDEX_Comm_set_attr || index == INDEX_Attr_put) &&
        (args[0] & mpi_library.handle_mask) == mpi_library.self)
        mpi_library.calls_back = true;
    struct mpi_thread *thread = mpi_this_thread;
    if (!thread || thread->base.recorder ||
        (role == MPI_POLL ? !thread->polls_to_skip : !thread->quick) ||
        !mpi_serves(thread, __builtin_return_address(0)))
        return NULL;
    if (role == MPI_LOCAL)
        return atomic_load_explicit(&row->real, memory_order_relaxed);
    if (thread->call.seal || (role != MPI_POLL && thread->loop.run.misses > 0) ||
        mpi_anyone_asleep())
        return NULL;
    if (role == MPI_POLL)
        thread->polls_to_skip--;
    else if (sends && (args[COMM] & mpi_library.handle_mask) == mpi_library.world)
        mpi_note_request(thread, ll_doorbell_bit((int)args[DEST]), false);
    else
        mpi_note_request(thread, sends ? LL_EVERYONE : 0, false);
    return atomic_load_explicit(&row->real, memory_order_relaxed);
}

HOOK_INLINE word mpi_perform(enum mpi_index index, enum mpi_role role, int arity,
                             struct hook_call *row, const word *args, const struct hook_site *site)
{
    /* A call that starts a request knows best whom to ring if it takes the long way. */
    bool starts = role == MPI_POST || role == MPI_POST_GROUP;
    if (!MPI_IS_INLINED(index, role) && role != MPI_LOCAL && role != MPI_PREPARE &&
        !(starts && mpi_library.started && !mpi_anyone_asleep()))
        return mpi_dispatch(row, args, site);
    struct mpi_thread *thread = mpi_this_thread;
    void *real = atomic_load_explicit(&row->real, memory_order_relaxed);
    if (!thread || !real || (role != MPI_POLL && !thread->quick) || mpi_yields_nothing_in(index))
        return mpi_dispatch(row, args, site);
    if (role == MPI_LOCAL)
        return hook_invoke(real, arity, args);
    if (thread->call.seal ||
        (role == MPI_POLL
             ? !thread->polls_to_skip
             : thread->loop.run.misses > 0 || (mpi_role_blocks(role) && !thread->turns.untimed) ||
                   (thread->unreached && mpi_anyone_asleep())))
        return mpi_dispatch(row, args, site);

    word result, seal;
    if (role == MPI_POLL) {
        thread->polls_to_skip--;
        result = hook_invoke(real, arity, args);
        if ((int)result || mpi_found_nothing(index, arity, args))
            return result;
    } else if (!mpi_role_blocks(role)) {
        mpi_call_begin(thread, row, args, site->stack, &seal);
        result = hook_invoke(real, arity, args);
        mpi_call_end(thread);
        if (starts && !(int)result) {
            bool sends = role == MPI_POST && hook_layout_of(row)->dest >= 0;
            mpi_note_request(thread, sends ? LL_EVERYONE : 0, role == MPI_POST_GROUP);
        }
        if (index == INDEX_Start && !(int)result)
            mpi_pending_started(args);
        else if (role != MPI_ACCESS && !(int)result)
            mpi_pending_after(row, args);
    } else {
        thread->turns.untimed--;
        mpi_call_begin(thread, row, args, site->stack, &seal);
        if (thread->turns.pace.plain_waits && mpi_library.yields_by_itself && !mpi_anyone_asleep())
            hook_plain_yields = ll_turns_take_plain(&thread->turns.pace);
        mpi_pending_quickly(index, role, arity, row, args);
        /* Libraries take a small message at once, and showing it would add to its latency. */
        if (thread->unreached && !(index == INDEX_Send && (int)args[1] <= MPI_SMALL_COUNT))
            mpi_show(thread, BOARD_NO_TURNS);
        result = hook_invoke(real, arity, args);
        mpi_call_end(thread);
        thread->batch_waited |= role == MPI_COMPLETE;
        if (role != MPI_RECEIVE && role != MPI_SEND && !(int)result)
            mpi_pending_after_quickly(index, row, args);
        int64_t tick = thread->unreached ? ll_clock(CLOCK_MONOTONIC_COARSE) : 0;
        if (tick && tick != thread->tick)
            mpi_look_after_tick(thread, tick);
    }
    /* No fence: a rank that arms now polls for far longer than this one's stores take to land. */
    if ((int)result)
        mpi_ring_during(thread, &thread->call);
    else if (mpi_anyone_asleep())
        mpi_ring_after(thread, row, args);
    return result;
}

/* Where to count a poll without reading the clock. An idle loop's are all timed: they may sleep. */
HOOK_INLINE struct profile_call *mpi_untimed_entry(struct mpi_thread *thread,
                                                   const struct hook_call *row)
{
    struct recorder *recorder = thread->base.recorder;
    struct profile_call *entry = recorder->calls[row->id];
    if (!recorder->untimed || !entry || thread->loop.run.idle)
        return NULL;
    recorder->untimed--;
    return entry;
}

/* Some programs poll between any two steps of their work, so a recorded poll has a shortcut too. */
HOOK_INLINE bool mpi_may_just_count(const struct hook_call *row)
{
    const struct mpi_thread *thread = mpi_this_thread;
    const struct recorder *recorder = thread ? thread->base.recorder : NULL;
    return recorder && recorder->untimed && thread->polls_to_skip && !recorder->top &&
           recorder->calls[row->id] && atomic_load_explicit(&row->real, memory_order_relaxed) &&
           mpi_serves(thread, __builtin_return_address(0)) && !mpi_anyone_asleep();
}

HOOK_INLINE struct profile_call *mpi_count_poll(const struct hook_call *row, const word *stack)
{
    struct mpi_thread *thread = mpi_this_thread;
    struct recorder *recorder = thread->base.recorder;
    recorder_enter(recorder, &(struct hook_site){.stack = stack});
    thread->polls_to_skip--;
    recorder->untimed--;
    return recorder->calls[row->id];
}

HOOK_INLINE word mpi_counted_poll(struct profile_call *entry, enum mpi_index index, int arity,
                                  const word *args, word result)
{
    entry->count++;
    entry->empty += !(int)result && mpi_found_nothing(index, arity, args);
    if (mpi_this_thread) /* A callback may have forked. */
        mpi_this_thread->base.recorder->top = NULL;
    return result;
}

HOOK_INLINE word mpi_enter(enum mpi_index index, enum mpi_role role, int arity,
                           struct hook_call *row, const word *args, const struct hook_site *site)
{
    struct mpi_thread *thread = mpi_thread();
    void *other = NULL;
    if (__builtin_expect(thread && !mpi_serves(thread, site->caller), 0) &&
        (other = mpi_other_library(thread, row, site->caller)))
        return hook_invoke(other, arity, args);
    if (__builtin_expect(!thread || !thread->base.recorder, 1) ||
        !recorder_enter(thread->base.recorder, site))
        return mpi_perform(index, role, arity, row, args, site);

    /* Only a status tells how much was received, and from whom. It is always the last argument. */
    word copy[HOOK_MAX_ARGS], status[8];
    if (role == MPI_RECEIVE && mpi_library.started &&
        args[arity - 1] == mpi_library.status_ignore) {
        for (int i = 0; i < 7; i++)
            copy[i] = i == arity - 1 ? (word)status : args[i];
        args = copy;
    }
    if (role == MPI_COMPLETE && mpi_library.started)
        mpi_recall_requests(thread, row, args);
    struct profile_call *untimed = role == MPI_POLL ? mpi_untimed_entry(thread, row) : NULL;
    int64_t start = untimed ? 0 : recorder_now(thread->base.recorder);
    word result = mpi_perform(index, role, arity, row, args, site);
    if (untimed)
        return mpi_counted_poll(untimed, index, arity, args, result);
    mpi_record(thread, row, args, result, start);
    return result;
}

#endif
