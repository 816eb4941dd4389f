/* The short way through the calls that latency-bound programs make millions of times a second.
 * It is inlined into each wrapper, where role and arity are constants and arguments stay in
 * registers. Anything out of the ordinary goes to mpi_dispatch(). */
#ifndef LULL_HOOK_MPI_QUICK_H
#define LULL_HOOK_MPI_QUICK_H

#include "hook/mpi/mpi.h"

#define MPI_INLINE static inline __attribute__((always_inline))

/* Whether a poll that succeeded left its flag, or its count of results, at 0. */
MPI_INLINE bool mpi_found_nothing(enum mpi_index index, int arity, const word *args)
{
    int at = index == INDEX_Improbe                                              ? 3
             : index == INDEX_Testsome || index == INDEX_Request_get_status_some ? 2
             : index == INDEX_Parrived || index == INDEX_Win_test                ? arity - 1
                                                                                 : arity - 2;
    return args[at] && !*(const int *)args[at];
}

/* `seal` is a variable in the wrapper's frame. */
MPI_INLINE void mpi_call_begin(struct mpi_thread *thread, struct hook_call *row, const word *args,
                               const word *stack, word *seal)
{
    *seal = ~(word)seal;
    thread->call = (struct mpi_call){row, args, seal, stack - 1, stack[-1]};
    thread->polls = 0;
}

MPI_INLINE void mpi_call_end(struct mpi_thread *thread)
{
    if (thread->waiting || thread->asked_for_yields)
        mpi_progress_end_wait(thread);
    thread->call.seal = NULL;
}

MPI_INLINE word mpi_perform(enum mpi_index index, enum mpi_role role, int arity,
                            struct hook_call *row, const word *args, const struct hook_site *site)
{
    bool common = role == MPI_POLL || role == MPI_SEND || role == MPI_RECEIVE ||
                  role == MPI_COMPLETE || role == MPI_GROUP || role == MPI_LOCAL;
    if (!common)
        return mpi_dispatch(row, args, site);
    struct hook_thread *thread = hook_this_thread;
    void *real = atomic_load_explicit(&row->real, memory_order_relaxed);
    if (!thread || !real || !thread->mpi.quick)
        return mpi_dispatch(row, args, site);
    if (role == MPI_LOCAL)
        return hook_invoke(real, arity, args);
    if (thread->mpi.call.seal ||
        (role == MPI_POLL ? !thread->mpi.polls_to_skip : thread->mpi_loop.misses > 0))
        return mpi_dispatch(row, args, site);

    word result, seal;
    if (role == MPI_POLL) {
        thread->mpi.polls_to_skip--;
        result = hook_invoke(real, arity, args);
        if ((int)result || mpi_found_nothing(index, arity, args))
            return result;
    } else {
        mpi_call_begin(&thread->mpi, row, args, site->stack, &seal);
        result = hook_invoke(real, arity, args);
        mpi_call_end(&thread->mpi);
        thread->mpi.batch_waited |= role == MPI_COMPLETE;
        if (role == MPI_SEND || role == MPI_GROUP)
            atomic_thread_fence(memory_order_seq_cst);
    }
    if (mpi_anyone_asleep() && !(int)result)
        mpi_ring_after(&thread->mpi, &(struct mpi_call){.row = row, .args = args});
    return result;
}

/* Counts a poll without reading the clock. An idle loop's polls are all timed, as they may sleep.
 */
MPI_INLINE struct profile_call *mpi_untimed_entry(struct hook_thread *thread, enum mpi_index index)
{
    struct recorder *recorder = thread->recorder;
    struct profile_call *entry = recorder->calls[RECORD_MPI + index];
    if (!recorder->untimed || !entry || thread->mpi_loop.timing)
        return NULL;
    recorder->untimed--;
    thread->mpi.polls_untimed++;
    entry->count++;
    return entry;
}

MPI_INLINE word mpi_enter(enum mpi_index index, enum mpi_role role, int arity,
                          struct hook_call *row, const word *args, const struct hook_site *site)
{
    struct hook_thread *thread = hook_thread();
    if (__builtin_expect(!thread || !thread->recorder, 1) ||
        !recorder_enter(thread->recorder, site))
        return mpi_perform(index, role, arity, row, args, site);

    /* Only a status tells how much was received, and from whom. It is always the last argument. */
    word copy[HOOK_MAX_ARGS], status[8];
    if (role == MPI_RECEIVE && mpi_library.started &&
        args[arity - 1] == mpi_library.status_ignore) {
        for (int i = 0; i < 7; i++)
            copy[i] = i == arity - 1 ? (word)status : args[i];
        args = copy;
    }
    struct profile_call *untimed = role == MPI_POLL ? mpi_untimed_entry(thread, index) : NULL;
    int64_t start = untimed ? 0 : recorder_now(thread->recorder);
    word result = mpi_perform(index, role, arity, row, args, site);
    if (untimed) {
        untimed->empty += !(int)result && mpi_found_nothing(index, arity, args);
        thread->recorder->top = NULL;
    } else {
        mpi_record(thread, row, args, result, start);
    }
    return result;
}

#endif
