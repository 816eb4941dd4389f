/* What an MPI call waits for, as the board and the profile give it.
 *
 * The library cannot be asked from within its own loop. So communicators and requests are noted as
 * they are made, and messages and collectives are counted as they begin.
 *
 * MPICH 4.3 and 5 return success from a failed call once the program's error handler has run. */
#ifndef LULL_HOOK_RUNTIMES_MPI_PENDING_H
#define LULL_HOOK_RUNTIMES_MPI_PENDING_H

#include "hook/runtimes/mpi/mpi.h"

#include "base/hash.h"

#define MPI_LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define MPI_STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

/* Libraries space their handles evenly, and the golden ratio keeps such ones from colliding. */
HOOK_INLINE size_t mpi_place_of(word handle, uint32_t places)
{
    return (handle * UINT64_C(0x9e3779b97f4a7c15) >> 32) * places >> 32;
}

/* ---- groups.c ---- */

struct board_group *mpi_other_group(word comm);

/* NULL for one that reaches outside this world, or found no room. */
HOOK_INLINE struct board_group *mpi_group_of(word comm)
{
    comm &= mpi_library.handle_mask;
    return __builtin_expect(comm == mpi_library.world, 1) ? hook_board->group
                                                          : mpi_other_group(comm);
}

/* `parent` is NULL unless it is a copy of that which is still being made. */
void mpi_groups_add(word comm, const struct board_group *parent);
void mpi_groups_remove(word comm);

/* The handle at `address`, or the one `index` handles further on. */
HOOK_INLINE word mpi_handle_at(word address, int index)
{
    return mpi_library.handle_mask == UINT32_MAX ? ((const uint32_t *)address)[index]
                                                 : ((const word *)address)[index];
}

/* ---- pending.c ---- */

/* Threads may mix up two entries' fields, which can mislead a reader and harms nothing else. */
struct mpi_request {
    word handle;
    uint64_t group;
    int32_t peer, tag, elements;
    uint16_t ordinal;
    uint8_t kind;       /* enum board_need_kind */
    int32_t world_peer; /* under --out; or -1 */
};
enum { MPI_REQUESTS_KNOWN = 2048 };
extern __attribute__((visibility("hidden"))) struct mpi_request mpi_requests[MPI_REQUESTS_KNOWN];

HOOK_INLINE struct mpi_request *mpi_request_entry(word handle)
{
    return &mpi_requests[mpi_place_of(handle, MPI_REQUESTS_KNOWN)];
}

/* Returns which message to or from `peer` this is. */
HOOK_INLINE uint16_t mpi_count_message(uint64_t group, int peer, bool sends)
{
    uint16_t *counts = sends ? hook_board->sent : hook_board->posted;
    if (peer < 0 || !group) {
        uint16_t *wildcards = &counts[board_count_at(group, BOARD_ANY)];
        if (group && !sends && peer != mpi_library.proc_null && !MPI_LOAD(*wildcards))
            MPI_STORE(*wildcards, 1);
        return 0;
    }
    uint16_t *count = &counts[board_count_at(group, peer)], next = MPI_LOAD(*count) + 1;
    MPI_STORE(*count, next);
    return next;
}

HOOK_INLINE uint64_t mpi_group_id(word comm)
{
    comm &= mpi_library.handle_mask;
    if (__builtin_expect(comm == mpi_library.world, 1))
        return BOARD_WORLD;
    const struct board_group *group = mpi_other_group(comm);
    return group ? group->id : 0;
}

HOOK_INLINE void mpi_note_request_of(word handle, struct board_need need, int elements)
{
    struct mpi_request *entry = mpi_request_entry(handle);
    MPI_STORE(entry->handle, handle);
    MPI_STORE(entry->group, need.group);
    MPI_STORE(entry->peer, need.peer);
    MPI_STORE(entry->tag, need.tag);
    MPI_STORE(entry->elements, elements);
    MPI_STORE(entry->ordinal, (uint16_t)need.ordinal);
    MPI_STORE(entry->kind, (uint8_t)need.kind);
}

/* After an MPI_Isend, MPI_Issend or MPI_Irecv that succeeded. */
HOOK_INLINE void mpi_pending_posted(const word *args, bool sends)
{
    enum { COUNT = 1, PEER = 3, TAG, COMM, REQUEST };
    if (!args[REQUEST])
        return;
    uint64_t group = mpi_group_id(args[COMM]);
    struct board_need need = {group, (int)args[PEER], (int)args[TAG],
                              mpi_count_message(group, (int)args[PEER], sends),
                              sends ? BOARD_SEND : BOARD_RECEIVE};
    mpi_note_request_of(mpi_handle_at(args[REQUEST], 0), need, (int)args[COUNT]);
}

/* After an MPI_Start that succeeded. */
void mpi_pending_started(const word *args);

/* Before any call that may block; and after any call of another rank's concern that succeeded. */
void mpi_pending_before(const struct hook_call *row, const word *args);
void mpi_pending_after(const struct hook_call *row, const word *args);

HOOK_INLINE bool mpi_is_common_collective(enum mpi_index index)
{
    return index == INDEX_Barrier || index == INDEX_Bcast || index == INDEX_Allreduce;
}

HOOK_INLINE void mpi_pending_quickly(enum mpi_index index, enum mpi_role role, int arity,
                                     const struct hook_call *row, const word *args)
{
    enum { PEER = 3, COMM = 5, EXCHANGE_SOURCE = 8, EXCHANGE_COMM = 10 };
    if (index == INDEX_Send || index == INDEX_Recv) {
        mpi_count_message(mpi_group_id(args[COMM]), (int)args[PEER], index == INDEX_Send);
    } else if (index == INDEX_Sendrecv) {
        uint64_t group = mpi_group_id(args[EXCHANGE_COMM]);
        mpi_count_message(group, (int)args[PEER], true);
        mpi_count_message(group, (int)args[EXCHANGE_SOURCE], false);
    } else if (mpi_is_common_collective(index)) {
        struct board_group *group = mpi_group_of(args[arity - 1]);
        if (group)
            MPI_STORE(group->entered, group->entered + 1);
    } else if (role != MPI_COMPLETE) {
        mpi_pending_before(row, args);
    }
}

/* Only a call that makes a communicator or a request needs it. None of these common ones does. */
HOOK_INLINE void mpi_pending_after_quickly(enum mpi_index index, const struct hook_call *row,
                                           const word *args)
{
    if (index != INDEX_Wait && index != INDEX_Waitall && index != INDEX_Waitany &&
        !mpi_is_common_collective(index))
        mpi_pending_after(row, args);
}

/* Shows the thread's call in progress. */
void mpi_show(struct mpi_thread *thread, enum board_wait_flag flags);

/* A turn of that call, or of the program's loop around it. */
HOOK_INLINE void mpi_show_turn(struct mpi_thread *thread, bool moved)
{
    if (hook_shown_turn(&thread->shown, moved))
        mpi_show(thread, 0);
}

/* ---- awaited.c ---- */

/* For the profile: before a call that may free its requests, and after any call. */
void mpi_recall_requests(struct mpi_thread *thread, const struct hook_call *row, const word *args);
void mpi_explain(struct mpi_thread *thread, struct record *record);

#endif
