/* Where the progress loop is out of reach: looking, without taking anything, until the program's
 * call would not block. That call then gives the result.
 *
 * A look with a bad argument would raise the error in another call, and one that the look lacks
 * would raise it late. So only calls whose arguments are known to be good are looked for. */
#include "hook/runtimes/mpi/mpi.h"

enum {
    MPICH_ANY_SOURCE = -2,
    MPICH_ANY_TAG = -1,
    LEAST_TAG_BOUND = 32767,
    BUILT_IN_TYPES = 0x4c, /* the top byte of their handles */
};

#define LONGEST_TICK (10 * LL_MS)

static bool is_good_envelope(struct mpi_thread *thread, int source, int tag, word comm)
{
    comm &= mpi_library.handle_mask;
    int size = comm == mpi_library.world                                  ? ll_self()->world
               : comm == thread->good_comm && thread->good_era == mpi_era ? thread->good_ranks
                                                                          : 0;
    return size && (source == MPICH_ANY_SOURCE || (source >= 0 && source < size)) &&
           tag >= MPICH_ANY_TAG && tag <= LEAST_TAG_BOUND;
}

static bool is_good_buffer(word buffer, int count, word type)
{
    return buffer && count >= 0 && (uint32_t)type >> 24 == BUILT_IN_TYPES;
}

static bool look_for_message(struct mpi_thread *thread, word source, word tag, word comm)
{
    if (!is_good_envelope(thread, (int)source, (int)tag, comm))
        return false;
    /* The library may turn out to give turns, after which its own call can wait. */
    int found = 0;
    thread->looking = true;
    thread->turns.pace.sparse = false; /* Each look is one poll. */
    while ((mpi_library.is_intel || !mpi_progress_reached) && hook_mode() != LL_MODE_OFF &&
           !MPI_CALL(Iprobe, source, tag, comm, (word)&found, mpi_library.status_ignore) && !found)
        mpi_progress_turn(thread, false);
    thread->looking = false;
    thread->brief_looks =
        thread->turns.pace.waiting || thread->turns.pace.crowded ? 0 : thread->brief_looks + 1;
    return true;
}

/* Returns whether the call will now return at once. */
static bool look(struct mpi_thread *thread, const struct mpi_call *call)
{
    const word *a = call->args;
    if (mpi_library.abi != MPI_ABI_MPICH || thread->brief_looks >= MPI_BRIEF_LOOKS)
        return false;
    enum mpi_index index = mpi_index_of(call->row);
    /* Another thread could take a message that this one's receive would have been first for. */
    bool alone = !mpi_library.threaded || mpi_library.callers == 1;
    if (index == INDEX_Recv && alone && a[6] && is_good_buffer(a[0], (int)a[1], a[2]))
        return look_for_message(thread, a[3], a[4], a[5]);
    return ((index == INDEX_Probe && a[3]) || (index == INDEX_Mprobe && a[3] && a[4])) &&
           look_for_message(thread, a[0], a[1], a[2]);
}

/* After a call that succeeded, which shows its communicator to be good. */
static void learn_comm(struct mpi_thread *thread, const struct mpi_call *call)
{
    const struct hook_layout *at = hook_layout_of(call->row);
    word comm = at->source < 0 || at->comm < 0 ? 0 : call->args[at->comm] & mpi_library.handle_mask;
    if (!comm || comm == mpi_library.world ||
        (comm == thread->good_comm && thread->good_era == mpi_era))
        return;
    int inter = 0, size = 0;
    MPI_CALL(Comm_test_inter, comm, (word)&inter);
    HOOK_CALL(mpi_function(inter ? INDEX_Comm_remote_size : INDEX_Comm_size), comm, (word)&size);
    thread->good_comm = comm;
    thread->good_ranks = size;
    thread->good_era = mpi_era;
}

void mpi_look_after_tick(struct mpi_thread *thread, int64_t now)
{
    if (thread->tick && now - thread->tick > LONGEST_TICK) {
        thread->brief_looks = 0;
        thread->quick = false;
    }
    thread->tick = now;
}

word mpi_call_unreached(struct mpi_thread *thread, const struct mpi_call *call)
{
    bool looked = look(thread, call);
    thread->tick = 0;
    if (mpi_anyone_asleep()) /* It cannot ring once it is inside. */
        mpi_ring_during(thread, call);
    int64_t start = ll_clock(CLOCK_MONOTONIC_COARSE);
    word result = hook_pass(call->row, call->args);
    bool unreached = !mpi_progress_reached || mpi_yields_nothing_in(mpi_index_of(call->row));
    if (!looked && !thread->turns.pace.waiting && unreached &&
        ll_clock(CLOCK_MONOTONIC_COARSE) != start) {
        thread->brief_looks = 0;
        LL_SELF_PASSED("this MPI's progress loop is out of reach");
    }
    if (!(int)result && call->row->role != MPI_FREE)
        learn_comm(thread, call);
    return result;
}
