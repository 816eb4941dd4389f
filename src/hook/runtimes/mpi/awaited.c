/* Whom a recorded call waited for, as a moment in the profile gives it. */
#include "hook/runtimes/mpi/traits.h"

static void await(struct mpi_awaited *awaited, int world_rank)
{
    bool first = awaited->kind == PROFILE_ACTS;
    if (awaited->kind == PROFILE_AWAITS_RANK && awaited->who == (uint64_t)world_rank)
        return;
    if (first && world_rank >= 0) {
        *awaited = (struct mpi_awaited){PROFILE_AWAITS_RANK, (uint64_t)world_rank};
        return;
    }
    uint64_t others = awaited->kind == PROFILE_AWAITS_RANK    ? UINT64_C(1) << awaited->who % 64
                      : awaited->kind == PROFILE_AWAITS_RANKS ? awaited->who
                                                              : UINT64_MAX;
    *awaited =
        (struct mpi_awaited){PROFILE_AWAITS_RANKS,
                             world_rank < 0 ? UINT64_MAX : others | UINT64_C(1) << world_rank % 64};
}

void mpi_recall_requests(struct mpi_thread *thread, const struct hook_call *row, const word *args)
{
    enum { MOST_READ = 256 };
    const struct mpi_traits *traits = mpi_traits_of(row);
    struct mpi_awaited awaited = {PROFILE_ACTS, 0};
    int count = mpi_request_count(traits, args);
    for (int i = 0; count <= MOST_READ && i < count; i++) {
        word handle = mpi_handle_at(args[traits->requests], i);
        const struct mpi_request *request = mpi_is_done(handle) ? NULL : mpi_known_request(handle);
        unsigned kind = request ? MPI_LOAD(request->kind) : BOARD_UNKNOWN;
        if (kind >= BOARD_JOIN && count == 1)
            awaited = (struct mpi_awaited){PROFILE_AWAITS_GROUP, MPI_LOAD(request->group)};
        else if (kind >= BOARD_JOIN || (!request && !mpi_is_done(handle)))
            await(&awaited, -1);
        else if (kind != BOARD_UNKNOWN && MPI_LOAD(request->peer) != mpi_library.proc_null)
            await(&awaited, MPI_LOAD(request->world_peer));
    }
    if (count > MOST_READ)
        await(&awaited, -1);
    thread->awaited = awaited;
}

void mpi_explain(struct mpi_thread *thread, struct record *record)
{
    const struct hook_call *row = record->call;
    const struct mpi_traits *traits = mpi_traits_of(row);
    const word *args = record->args;
    bool blocks = record->class == PROFILE_BLOCKING;
    struct mpi_awaited awaited = {PROFILE_ACTS, 0};
    if (traits->new_request >= 0 && args[traits->new_request] &&
        (traits->dest >= 0 || traits->source >= 0)) {
        int peer = (int)args[traits->source >= 0 ? traits->source : traits->dest];
        MPI_STORE(mpi_request_entry(mpi_handle_at(args[traits->new_request], 0))->world_peer,
                  mpi_world_rank(thread, row, args, peer));
    } else if (traits->requests >= 0 && record->class != PROFILE_OTHER) {
        if (record->empty)
            mpi_recall_requests(thread, row, args);
        awaited = thread->awaited;
        if (blocks && awaited.kind == PROFILE_AWAITS_RANK)
            record->source = (int)awaited.who;
    } else if (traits->collective && mpi_group_id(args[traits->comm])) {
        awaited = (struct mpi_awaited){blocks ? PROFILE_AWAITS_GROUP : PROFILE_JOINS_GROUP,
                                       mpi_group_id(args[traits->comm])};
    } else if (record->empty && traits->source >= 0) {
        await(&awaited, mpi_world_rank(thread, row, args, (int)args[traits->source]));
    } else if (blocks && hook_layout_of(row)->window >= 0 && row->role != MPI_EPOCH) {
        await(&awaited, -1);
    } else if (blocks) {
        if (record->source >= 0)
            await(&awaited, record->source);
        if (record->dest >= 0)
            await(&awaited, record->dest);
    }
    record->communicates = row->role != MPI_PREPARE;
    record->awaits = awaited.kind;
    record->who = awaited.who;
}
