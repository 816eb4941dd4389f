/* Whom each MPI call rings. A wrong or missing ring costs time only: every sleep also times out. */
#include "hook/runtimes/mpi/mpi.h"

#include "base/hash.h"

#include <errno.h>

enum { ALL_MEMBERS = -1, MOST_MEMBERS_LISTED = 64 };

_Atomic uint32_t mpi_era = 1;

static uint32_t bits_in_group(word group, int rank, int *world_rank)
{
    int ranks[MOST_MEMBERS_LISTED] = {rank}, in_world[MOST_MEMBERS_LISTED] = {0}, size = 0;
    if (MPI_CALL(Group_size, group, (word)&size) || rank >= size ||
        (rank == ALL_MEMBERS && size > MOST_MEMBERS_LISTED))
        return LL_EVERYONE;
    int count = rank == ALL_MEMBERS ? size : 1;
    for (int i = 0; rank == ALL_MEMBERS && i < count; i++)
        ranks[i] = i;
    word world = 0;
    if (MPI_CALL(Comm_group, mpi_library.world, (word)&world))
        return LL_EVERYONE;
    int error = MPI_CALL(Group_translate_ranks, group, count, (word)ranks, world, (word)in_world);
    MPI_CALL(Group_free, (word)&world);
    if (!error && rank >= 0 && in_world[0] >= 0)
        *world_rank = in_world[0];
    uint32_t bits = error ? LL_EVERYONE : 0;
    for (int i = 0; !error && i < count; i++) /* A spawned rank has no place in this world. */
        bits |= in_world[i] < 0 ? LL_EVERYONE : ll_doorbell_bit(in_world[i]);
    return bits;
}

__attribute__((noinline)) static struct mpi_peer look_up(word handle, bool window, int rank)
{
    int saved = errno, inter = 0;
    word group = 0;
    struct mpi_peer peer = {handle, rank, -1, LL_EVERYONE, mpi_era};
    if (!mpi_library.has_world)
        return peer;
    if (window ? !MPI_CALL(Win_get_group, handle, (word)&group)
               : !MPI_CALL(Comm_test_inter, handle, (word)&inter) && !inter &&
                     !MPI_CALL(Comm_group, handle, (word)&group)) {
        peer.bits = bits_in_group(group, rank, &peer.world_rank);
        MPI_CALL(Group_free, (word)&group);
    }
    errno = saved;
    return peer;
}

static const struct mpi_peer *remembered(struct mpi_thread *thread, word handle, bool window,
                                         int rank, bool may_ask)
{
    struct mpi_peer *peer = &thread->peers[(ll_hash(0, handle) + rank) % MPI_PEERS_REMEMBERED];
    if (peer->handle == handle && peer->rank == rank && peer->era == mpi_era)
        return peer;
    if (!may_ask)
        return NULL;
    *peer = look_up(handle, window, rank);
    return peer;
}

int mpi_world_rank(struct mpi_thread *thread, const struct hook_call *row, const word *args,
                   int rank)
{
    const struct hook_layout *layout = hook_layout_of(row);
    int at = layout->comm >= 0 ? layout->comm : layout->window;
    if (rank < 0 || at < 0)
        return -1;
    word handle = args[at] & mpi_library.handle_mask;
    return handle == mpi_library.world
               ? rank
               : remembered(thread, handle, layout->comm < 0, rank, true)->world_rank;
}

/* The library may be asked only once the call has succeeded, which proves its handles good. */
static uint32_t bits_of(struct mpi_thread *thread, const struct mpi_call *call, int rank_at,
                        bool may_ask)
{
    const struct hook_layout *layout = hook_layout_of(call->row);
    int handle_at = layout->comm >= 0 ? layout->comm : layout->window;
    int rank = rank_at < 0 ? ALL_MEMBERS : (int)call->args[rank_at];
    if (rank < 0 && rank_at >= 0 && rank_at == layout->dest)
        return 0; /* MPI_PROC_NULL */
    if (rank < 0)
        rank = ALL_MEMBERS;
    if (handle_at < 0)
        return LL_EVERYONE;
    word handle = call->args[handle_at] & mpi_library.handle_mask;
    if (handle == mpi_library.world)
        return rank == ALL_MEMBERS ? LL_EVERYONE : ll_doorbell_bit(rank);

    /* While no rank has slept, the answer is not worth the asking. */
    const struct mpi_peer *peer =
        remembered(thread, handle, layout->comm < 0, rank, may_ask && mpi_anyone_asleep());
    return peer ? peer->bits : LL_EVERYONE;
}

static void ring(enum ll_channel channel, uint32_t bits)
{
    ll_doorbell_ring(mpi_library.bell, channel, bits);
}

/* For the critical path of a receive, where the fence would show in the latency. */
static void tap(enum ll_channel channel, uint32_t bits)
{
    ll_doorbell_tap(mpi_library.bell, channel, bits);
}

static void ring_requests(struct mpi_thread *thread)
{
    bool group = thread->posted_group[0] || thread->posted_group[1];
    uint32_t bits = thread->posted[0] | thread->posted[1];
    tap(LL_CHANNEL_SENDERS, LL_EVERYONE);
    tap(LL_CHANNEL_DIRECT, bits);
    if (group)
        tap(LL_CHANNEL_GROUP, LL_EVERYONE);
}

static void ring_for(struct mpi_thread *thread, const struct mpi_call *call, bool done)
{
    const struct hook_layout *at = hook_layout_of(call->row);
    uint32_t dest = at->dest < 0 ? 0 : bits_of(thread, call, at->dest, done);
    switch (call->row->role) {
    case MPI_PREPARE:
        break;
    case MPI_POST:
        if (done)
            mpi_note_request(thread, dest, false);
        __attribute__((fallthrough));
    case MPI_SEND:
    case MPI_RECEIVE:
        if (dest)
            ring(LL_CHANNEL_DIRECT, dest);
        if (at->source >= 0 || at->dest < 0)
            tap(LL_CHANNEL_SENDERS, bits_of(thread, call, at->source, done));
        break;
    case MPI_POST_GROUP: {
        uint32_t members = bits_of(thread, call, -1, done);
        if (done)
            mpi_note_request(thread, 0, true);
        ring(at->comm < 0 ? LL_CHANNEL_DIRECT : LL_CHANNEL_GROUP, members);
        break;
    }
    case MPI_COMPLETE:
    case MPI_POLL:
        thread->batch_waited |= done;
        if (at->source >= 0)
            break; /* A probe takes nothing. */
        ring_requests(thread);
        break;
    case MPI_ACCESS:
        tap(LL_CHANNEL_DIRECT, dest);
        break;
    case MPI_EPOCH:
        ring(LL_CHANNEL_DIRECT, at->dest < 0 ? bits_of(thread, call, -1, done) : dest);
        break;
    default:
        ring(LL_CHANNEL_GROUP, bits_of(thread, call, -1, done));
    }
}

void mpi_ring_during(struct mpi_thread *thread, const struct mpi_call *call)
{
    atomic_thread_fence(memory_order_seq_cst);
    if (mpi_anyone_asleep())
        ring_for(thread, call, false);
}

__attribute__((noinline)) void mpi_ring_after(struct mpi_thread *thread, struct hook_call *row,
                                              const word *args)
{
    ring_for(thread, &(struct mpi_call){.row = row, .args = args}, mpi_library.started);
}

void mpi_describe(struct mpi_thread *thread, enum mpi_role role)
{
    unsigned senders = 1U << LL_CHANNEL_SENDERS, group = 1U << LL_CHANNEL_GROUP;
    unsigned channels = role == MPI_RECEIVE                        ? 0
                        : role == MPI_SEND                         ? senders
                        : role == MPI_COMPLETE || role == MPI_POLL ? senders | group
                                                                   : group;
    /* Requests that it started earlier move only while it is awake, whatever it waits for. */
    channels |= thread->posted[0] | thread->posted[1] ? senders : 0;
    channels |= thread->posted_group[0] || thread->posted_group[1] ? group : 0;
    thread->turns.waiter = (struct ll_waiter){
        .wait.on_peer = true,
        .listener = {mpi_library.bell, mpi_library.own_bit, channels, 0},
    };
}
