/* What an OpenSHMEM call waits for, as the board and the profile give it. */
#include "hook/runtimes/shmem/shmem.h"

#include "base/hash.h"
#include "hook/loader/params.h"

/* An active set is three arguments, before the call's work arrays. */
static uint64_t group_of(const struct osh_call *call)
{
    const struct hook_call *row = call->row;
    if (row->arity < 4)
        return BOARD_ALL_PES;
    bool has_work = row->arity == 8 && hook_layout_of(row)->count >= 0;
    const word *set = call->args + row->arity - 4 - has_work;
    if ((int)set[2] == hook_board->world)
        return BOARD_ALL_PES;
    return ll_hash(ll_hash((uint32_t)set[0], (uint32_t)set[1]), (uint32_t)set[2]);
}

void osh_show(struct osh_thread *thread, enum board_wait_flag flags)
{
    enum osh_role role = thread->call->role;
    if (role == OSH_POLL && !thread->loop.proved_at)
        flags |= BOARD_POLLING;
    bool plain = role == OSH_QUIET || role == OSH_UNLOCK; /* These may have taken the short way. */
    struct board_wait *wait = hook_show(&thread->shown, thread->call,
                                        hook_place_at(plain ? NULL : thread->stack, false), flags);
    if (wait)
        hook_show_need(wait, plain ? (struct board_need){.peer = BOARD_ANY, .tag = BOARD_ANY}
                                   : thread->need);
    hook_show_done(wait);
}

void osh_pending_begin(const struct osh_call *call)
{
    struct osh_thread *thread = call->thread;
    enum osh_role role = call->row->role;
    if (thread->shown.since && role != OSH_POLL)
        hook_shown_end(&thread->shown);
    if (role == OSH_INIT && !osh_bell)
        hook_board_before_ranks();
    if (role == OSH_FINALIZE)
        hook_board->leaving = ll_now();
    thread->stack = call->site->stack;
    /* Any PE may write what it watches, and the members of a smaller set are not on the board. */
    thread->need = (struct board_need){BOARD_ALL_PES, BOARD_ANY, BOARD_ANY, 0, BOARD_RECEIVE};
    if (role >= OSH_GROUP && group_of(call) == BOARD_ALL_PES) {
        thread->need.kind = BOARD_JOIN;
        thread->need.ordinal = role == OSH_FINALIZE ? 0 : (uint32_t)++hook_board->group[1].entered;
    }
    if (osh_bell && (role == OSH_FINALIZE || (role >= OSH_WAIT && !osh_progress_reached)))
        osh_show(thread, BOARD_NO_TURNS);
}

void osh_pending_end(const struct osh_call *call)
{
    struct osh_thread *thread = call->thread;
    if (thread->shown.since && !thread->loop.run.idle)
        hook_shown_end(&thread->shown);
    if (call->row->role == OSH_FINALIZE)
        hook_board->left = ll_now();
}

void osh_explain(const struct osh_call *call, struct record *record)
{
    enum osh_role role = call->row->role;
    record->communicates = role != OSH_INIT && role != OSH_FINALIZE;
    record->awaits = role >= OSH_GROUP                      ? PROFILE_AWAITS_GROUP
                     : role == OSH_WAIT || role == OSH_POLL ? PROFILE_AWAITS_RANKS
                                                            : PROFILE_ACTS;
    record->who = role >= OSH_GROUP ? group_of(call) : UINT64_MAX;
}
