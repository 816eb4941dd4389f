/* What an MPI call waits for: see pending.h. */
#include "hook/runtimes/mpi/pending.h"

#include <string.h>

struct mpi_request mpi_requests[MPI_REQUESTS_KNOWN];

/* What a call's name and parameters say. Positions are -1 where there is none. */
struct shape {
    _Atomic bool ready;
    int8_t dest, source, send_tag, receive_tag, count, comm;
    int8_t requests, request_count; /* that it is given */
    int8_t new_request, new_comm;
    bool counts;        /* as a message, or as its communicator's next collective */
    uint8_t collective; /* the kind of its need, if that is its communicator's members */
    bool any;           /* one request is enough */
};
static struct shape shapes[MPI_CALL_COUNT];

static int8_t named(const struct hook_call *row, const char *name, const char *other)
{
    int at = hook_param_named(row, name);
    return (int8_t)(at >= 0 || !other ? at : hook_param_named(row, other));
}

static bool holds_any(const char *name, const char *const *parts)
{
    while (*parts && !strstr(name, *parts))
        parts++;
    return *parts;
}
#define HOLDS(name, ...) holds_any(name, (const char *const[]){__VA_ARGS__, NULL})

__attribute__((noinline)) static void find_shape(const struct hook_call *row, struct shape *kept)
{
    const struct hook_layout *at = hook_layout_of(row);
    const char *name = hook_first_name(row);
    enum mpi_role role = row->role;
    bool takes = (role == MPI_COMPLETE && !strstr(name, "flush")) || role == MPI_POLL ||
                 HOLDS(name, "_Start", "_Cancel");
    bool among_members = (role == MPI_GROUP || role == MPI_POST_GROUP) && at->comm >= 0 &&
                         !HOLDS(name, "Comm_create_group");
    struct shape shape = {
        .dest = at->comm < 0 ? -1 : at->dest,
        .source = at->source,
        .send_tag = named(row, "sendtag", "tag"),
        .receive_tag = named(row, "recvtag", "tag"),
        .count = at->count >= 0 ? at->count : at->long_count,
        .comm = at->comm,
        .requests = takes ? named(row, "request", "array_of_requests") : -1,
        .request_count = named(row, "array_of_requests", NULL) >= 0 ? 0 : -1,
        .new_request = takes || strstr(name, "Pready") ? -1 : named(row, "request", NULL),
        .new_comm = named(row, "newcomm", "comm_cart"),
        .counts = role != MPI_PREPARE && role != MPI_POLL && !strstr(name, "_Probe"),
        .any = HOLDS(name, "any", "some"),
    };
    if (shape.requests >= 0 && shape.requests == hook_param_of_kind(row, HOOK_HANDLE))
        shape.requests = -1; /* It is given the handle itself, not its place. */
    if (shape.new_comm < 0)
        shape.new_comm = named(row, "comm_graph", "comm_dist_graph");
    /* An empty reduction may return at once, but then it is never seen to wait. */
    if (among_members && !HOLDS(name, "_spawn", "_accept", "_connect", "Intercomm_", "File_"))
        shape.collective = HOLDS(name, "arrier", "llreduce") ? BOARD_JOIN_ALL : BOARD_JOIN;
    shape.counts &= among_members || shape.dest >= 0 || shape.source >= 0;
    static atomic_flag writing = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&writing))
        ll_relax();
    if (!kept->ready)
        memcpy(&kept->dest, &shape.dest, sizeof shape - offsetof(struct shape, dest));
    kept->ready = true;
    atomic_flag_clear(&writing);
}

static const struct shape *shape_of(const struct hook_call *row)
{
    struct shape *shape = &shapes[mpi_index_of(row)];
    if (!shape->ready)
        find_shape(row, shape);
    return shape;
}

static void count(const struct shape *shape, const word *args)
{
    struct board_group *group = shape->counts ? mpi_group_of(args[shape->comm]) : NULL;
    if (!group)
        return;
    if (shape->dest >= 0)
        mpi_count_message(group->id, (int)args[shape->dest], true);
    if (shape->source >= 0)
        mpi_count_message(group->id, (int)args[shape->source], false);
    if (shape->dest < 0 && shape->source < 0)
        MPI_STORE(group->entered, group->entered + 1);
}

void mpi_pending_before(const struct hook_call *row, const word *args)
{
    enum mpi_index index = mpi_index_of(row);
    if ((index == INDEX_Comm_free || index == INDEX_Comm_disconnect) && args[0])
        mpi_groups_remove(mpi_handle_at(args[0], 0));
    count(shape_of(row), args);
}

/* What the call's own arguments ask for, once it has been counted. With both, the receive. */
static struct board_need need_of(const struct shape *shape, const word *args, bool sending)
{
    const struct board_group *group = shape->comm >= 0 ? mpi_group_of(args[shape->comm]) : NULL;
    struct board_need need = {group ? group->id : 0, BOARD_ANY, BOARD_ANY, 0, BOARD_UNKNOWN};
    sending |= shape->source < 0;
    if (shape->collective && group) {
        need.kind = shape->collective;
        need.ordinal = (uint32_t)group->entered;
    } else if (shape->dest >= 0 || shape->source >= 0) {
        need.kind = sending ? BOARD_SEND : BOARD_RECEIVE;
        need.peer = (int)args[sending ? shape->dest : shape->source];
        need.tag = (int)args[sending ? shape->send_tag : shape->receive_tag];
        const uint16_t *counts = sending ? hook_board->sent : hook_board->posted;
        if (shape->counts && need.peer >= 0)
            need.ordinal = MPI_LOAD(counts[board_count_at(need.group, need.peer)]);
    }
    return need;
}

static int request_count(const struct shape *shape, const word *args)
{
    if (shape->requests < 0 || !args[shape->requests])
        return 0;
    return shape->request_count < 0 ? 1 : (int)args[shape->request_count];
}

static struct mpi_request *known_request(word handle)
{
    struct mpi_request *entry = mpi_request_entry(handle);
    return MPI_LOAD(entry->handle) == handle ? entry : NULL;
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

void mpi_pending_after(const struct hook_call *row, const word *args)
{
    const struct shape *shape = shape_of(row);
    bool blocks = mpi_role_blocks(row->role);
    if (!blocks)
        count(shape, args);
    for (int i = 0; !blocks && i < request_count(shape, args); i++)
        restart(known_request(mpi_handle_at(args[shape->requests], i)),
                mpi_index_of(row) == INDEX_Cancel);
    if (shape->new_request >= 0)
        mpi_note_request_of(mpi_handle_at(args[shape->new_request], 0), need_of(shape, args, false),
                            shape->count < 0 ? 0 : (int)args[shape->count]);
    const struct board_group *parent =
        shape->new_comm >= 0 && !blocks ? mpi_group_of(args[shape->comm]) : NULL;
    if (shape->new_comm >= 0 && (blocks || parent))
        mpi_groups_add(args[shape->new_comm], parent);
}

/* The null request, and the one that stands for every send that was done at once. MPICH's other
 * handles have their top bit set. */
static bool is_done(word request)
{
    return mpi_library.abi == MPI_ABI_MPICH
               ? !(request >> 31)
               : request == mpi_library.no_request || request == mpi_library.empty_request;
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
    const struct mpi_request *request = known_request(handle);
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
    const struct shape *shape = shape_of(call->row);
    /* Only a loop that is proved idle is sure to end by this poll alone. */
    if (call->row->role == MPI_POLL && !(thread->loop.run.idle && thread->loop.proved_at))
        flags |= BOARD_POLLING;
    struct board_wait *wait =
        hook_show(&thread->shown, call->row, hook_place_at(call->top + 1, false),
                  flags | (shape->any ? BOARD_ANY_NEED : 0));
    if (!wait)
        return;
    int elements = shape->count < 0 || shape->requests >= 0 ? 0 : (int)args[shape->count];
    for (int i = 0; i < request_count(shape, args) && !(wait->flags & BOARD_MORE); i++)
        if (!is_done(mpi_handle_at(args[shape->requests], i)))
            show_request(wait, mpi_handle_at(args[shape->requests], i));
    if (mpi_index_of(call->row) == INDEX_Finalize)
        show_need(wait, (struct board_need){BOARD_WORLD, BOARD_ANY, BOARD_ANY, 0, BOARD_JOIN}, 0);
    else if (shape->requests < 0)
        show_need(wait, need_of(shape, args, false), elements);
    if (shape->dest >= 0 && shape->source >= 0)
        show_need(wait, need_of(shape, args, true), elements);
    hook_show_done(wait);
}

/* ---- For the profile ---- */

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
    const struct shape *shape = shape_of(row);
    struct mpi_awaited awaited = {PROFILE_ACTS, 0};
    int count = request_count(shape, args);
    for (int i = 0; count <= MOST_READ && i < count; i++) {
        word handle = mpi_handle_at(args[shape->requests], i);
        const struct mpi_request *request = is_done(handle) ? NULL : known_request(handle);
        unsigned kind = request ? MPI_LOAD(request->kind) : BOARD_UNKNOWN;
        if (kind >= BOARD_JOIN && count == 1)
            awaited = (struct mpi_awaited){PROFILE_AWAITS_GROUP, MPI_LOAD(request->group)};
        else if (kind >= BOARD_JOIN || (!request && !is_done(handle)))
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
    const struct shape *shape = shape_of(row);
    const word *args = record->args;
    bool blocks = record->class == PROFILE_BLOCKING;
    struct mpi_awaited awaited = {PROFILE_ACTS, 0};
    if (shape->new_request >= 0 && (shape->dest >= 0 || shape->source >= 0)) {
        int peer = (int)args[shape->source >= 0 ? shape->source : shape->dest];
        MPI_STORE(mpi_request_entry(mpi_handle_at(args[shape->new_request], 0))->world_peer,
                  mpi_world_rank(thread, row, args, peer));
    } else if (shape->requests >= 0 && record->class != PROFILE_OTHER) {
        if (record->empty)
            mpi_recall_requests(thread, row, args);
        awaited = thread->awaited;
        if (blocks && awaited.kind == PROFILE_AWAITS_RANK)
            record->source = (int)awaited.who;
    } else if (shape->collective && mpi_group_id(args[shape->comm])) {
        awaited = (struct mpi_awaited){blocks ? PROFILE_AWAITS_GROUP : PROFILE_JOINS_GROUP,
                                       mpi_group_id(args[shape->comm])};
    } else if (record->empty && shape->source >= 0) {
        await(&awaited, mpi_world_rank(thread, row, args, (int)args[shape->source]));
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
