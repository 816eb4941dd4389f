/* What an MPI call waits for: see pending.h. */
#include "hook/runtimes/mpi/traits.h"

struct mpi_request mpi_requests[MPI_REQUESTS_KNOWN];

static void count(const struct mpi_traits *traits, const word *args)
{
    struct board_group *group = traits->counts ? mpi_group_of(args[traits->comm]) : NULL;
    if (!group)
        return;
    if (traits->dest >= 0)
        mpi_count_message(group->id, (int)args[traits->dest], true);
    if (traits->source >= 0)
        mpi_count_message(group->id, (int)args[traits->source], false);
    if (traits->dest < 0 && traits->source < 0)
        MPI_STORE(group->entered, group->entered + 1);
}

void mpi_pending_before(const struct hook_call *row, const word *args)
{
    enum mpi_index index = mpi_index_of(row);
    if ((index == INDEX_Comm_free || index == INDEX_Comm_disconnect) && args[0])
        mpi_groups_remove(mpi_handle_at(args[0], 0));
    const struct mpi_traits *traits = mpi_traits_of(row);
    count(traits, args);
    if (traits->new_comm >= 0 && args[traits->new_comm])
        mpi_this_thread->comm_before = mpi_handle_at(args[traits->new_comm], 0);
}

/* What the call's own arguments ask for, once it has been counted. With both, the receive. */
static struct board_need need_of(const struct mpi_traits *traits, const word *args, bool sending)
{
    const struct board_group *group = traits->comm >= 0 ? mpi_group_of(args[traits->comm]) : NULL;
    struct board_need need = {group ? group->id : 0, BOARD_ANY, BOARD_ANY, 0, BOARD_UNKNOWN};
    sending |= traits->source < 0;
    if (traits->collective && group) {
        need.kind = traits->collective;
        need.ordinal = (uint32_t)group->entered;
    } else if (traits->dest >= 0 || traits->source >= 0) {
        need.kind = sending ? BOARD_SEND : BOARD_RECEIVE;
        need.peer = (int)args[sending ? traits->dest : traits->source];
        need.tag = (int)args[sending ? traits->send_tag : traits->receive_tag];
        const uint16_t *counts = sending ? hook_board->sent : hook_board->posted;
        if (traits->counts && need.peer >= 0)
            need.ordinal = MPI_LOAD(counts[board_count_at(need.group, need.peer)]);
    }
    return need;
}

static void restart(struct mpi_request *request, bool cancelled)
{
    if (!request || request->kind == BOARD_UNKNOWN)
        return;
    if (cancelled)
        MPI_STORE(request->kind, BOARD_UNKNOWN);
    else
        MPI_STORE(request->ordinal,
                  mpi_count_message(request->group, request->peer, request->kind == BOARD_SEND));
}

void mpi_pending_started(const word *args)
{
    restart(mpi_known_request(mpi_handle_at(args[0], 0)), false);
}

void mpi_pending_after(const struct hook_call *row, const word *args)
{
    const struct mpi_traits *traits = mpi_traits_of(row);
    bool blocks = mpi_role_blocks(row->role);
    if (!blocks)
        count(traits, args);
    for (int i = 0; !blocks && i < mpi_request_count(traits, args); i++)
        restart(mpi_known_request(mpi_handle_at(args[traits->requests], i)),
                mpi_index_of(row) == INDEX_Cancel);
    if (traits->new_request >= 0 && args[traits->new_request])
        mpi_note_request_of(mpi_handle_at(args[traits->new_request], 0),
                            need_of(traits, args, false),
                            traits->count < 0 ? 0 : (int)args[traits->count]);
    if (traits->new_comm < 0 || !args[traits->new_comm])
        return;
    /* A call that has failed unseen leaves what was there, which the library must not be asked
     * about. */
    word made = mpi_handle_at(args[traits->new_comm], 0);
    const struct board_group *parent = blocks ? NULL : mpi_group_of(args[traits->comm]);
    if (blocks ? made != mpi_this_thread->comm_before || mpi_library.is_open_mpi : parent != NULL)
        mpi_groups_add(made, parent);
}

static void show_need(struct board_wait *wait, struct board_need need, int elements)
{
    if ((need.kind == BOARD_SEND || need.kind == BOARD_RECEIVE) &&
        need.peer == mpi_library.proc_null)
        return;
    need.peer = need.peer < 0 ? BOARD_ANY : need.peer;
    need.tag = need.tag < 0 ? BOARD_ANY : need.tag;
    hook_show_need(wait, need);
    wait->elements = ll_max(wait->elements, elements);
}

static void show_request(struct board_wait *wait, word handle)
{
    const struct mpi_request *request = mpi_known_request(handle);
    if (!request)
        show_need(wait, (struct board_need){.peer = BOARD_ANY, .tag = BOARD_ANY}, 0);
    else
        show_need(wait,
                  (struct board_need){MPI_LOAD(request->group), MPI_LOAD(request->peer),
                                      MPI_LOAD(request->tag), MPI_LOAD(request->ordinal),
                                      MPI_LOAD(request->kind)},
                  MPI_LOAD(request->elements));
}

void mpi_show(struct mpi_thread *thread, enum board_wait_flag flags)
{
    const struct mpi_call *call = &thread->call;
    const word *args = call->args;
    const struct mpi_traits *traits = mpi_traits_of(call->row);
    /* Only a loop that is proved idle is sure to end by this poll alone. */
    if (call->row->role == MPI_POLL && !(thread->loop.run.idle && thread->loop.proved_at))
        flags |= BOARD_POLLING;
    struct board_wait *wait =
        hook_show(&thread->shown, call->row, hook_place_at(call->top + 1, false),
                  flags | (traits->any ? BOARD_ANY_NEED : 0));
    if (!wait)
        return;
    int elements = traits->count < 0 || traits->requests >= 0 ? 0 : (int)args[traits->count];
    for (int i = 0; i < mpi_request_count(traits, args) && !(wait->flags & BOARD_MORE); i++)
        if (!mpi_is_done(mpi_handle_at(args[traits->requests], i)))
            show_request(wait, mpi_handle_at(args[traits->requests], i));
    /* A callback may yet send, so a rank that has one waits for something unknown. */
    if (mpi_index_of(call->row) == INDEX_Finalize && !mpi_library.calls_back)
        show_need(wait, (struct board_need){BOARD_WORLD, BOARD_ANY, BOARD_ANY, 0, BOARD_JOIN}, 0);
    else if (traits->requests < 0)
        show_need(wait, need_of(traits, args, false), elements);
    if (traits->dest >= 0 && traits->source >= 0)
        show_need(wait, need_of(traits, args, true), elements);
    hook_show_done(wait);
}
