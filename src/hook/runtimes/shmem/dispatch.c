/* What each hooked OpenSHMEM call does when it takes no shortcut. */
#include "hook/runtimes/shmem/shmem.h"

#include "hook/loader/imports.h"
#include "hook/loader/params.h"
#include "hook/loader/start.h"
#include "hook/record/usage.h"

#include <errno.h>

struct ll_doorbell *osh_bell;
static bool started;

static const _Atomic uint32_t everyone = LL_EVERYONE;
HOOK_WARM struct osh_gate osh_gate = {.watchers = &everyone};

/* An access between two polls shows that the loop is at work, so it must then be seen. */
static void set_gate(struct osh_thread *thread)
{
    static _Atomic int judges;
    bool judging = thread->loop.run.idle;
    if (judging != thread->judging)
        judges += judging ? 1 : -1;
    thread->judging = judging;
    bool open = osh_bell && !thread->base.recorder && !judges;
    const _Atomic uint32_t *watchers = open ? &osh_bell->armed[LL_CHANNEL_MEMORY] : &everyone;
    if (osh_gate.open != open || osh_gate.watchers != watchers) {
        osh_gate.open = open;
        osh_gate.watchers = watchers;
    }
}

static bool blocks(const struct hook_call *row)
{
    return row->role >= OSH_QUIET && row->role != OSH_FINALIZE;
}

/* Of an access. */
static int target_of(const struct osh_call *call)
{
    return call->row->arity ? (int)call->args[call->row->arity - 1] : -1;
}

static void start(const struct osh_call *call)
{
    const void *inside = call->row->real;
    void *my_pe = hook_find("pshmem_my_pe", inside), *n_pes = hook_find("pshmem_n_pes", inside);
    my_pe = my_pe ? my_pe : hook_find("shmem_my_pe", inside);
    n_pes = n_pes ? n_pes : hook_find("shmem_n_pes", inside);
    if (started || !my_pe || !n_pes)
        return;
    int saved = errno;
    ll_self_enter_ranks(HOOK_CALL(my_pe, 0), HOOK_CALL(n_pes, 0));
    osh_bell = ll_self_bell();
    started = true;
    hook_board_ranked(BOARD_ALL_PES, true);
    hook_redirect_imports(&osh_runtime, inside);
    if (call->recorded) {
        recorder_set_rank(ll_self()->rank, ll_self()->world);
        ll_usage_note_libraries();
    }
    errno = saved;
}

static void after_poll(const struct osh_call *call, word result)
{
    struct osh_thread *thread = call->thread;
    if ((int)result)
        hook_loop_break(&thread->loop);
    else if (hook_loop_missed(&thread->loop, call->row, call->args, -1, result, call->site))
        osh_poll_turn(thread);
    else
        thread->polls_to_skip = ll_own_loop_skip(&thread->loop.run, false);
}

static int64_t bytes_of(const struct hook_call *row, const word *args)
{
    const struct hook_layout *at = hook_layout_of(row);
    int64_t count = at->long_count >= 0 ? (int64_t)args[at->long_count]
                    : at->count >= 0    ? (int)args[at->count]
                                        : 1;
    return count * (int64_t)osh_element_size(row);
}

static void record(const struct osh_call *call, word result)
{
    const struct hook_call *row = call->row;
    struct osh_thread *thread = call->thread;
    struct record record = {.call = row,
                            .class = row->role == OSH_POLL ? PROFILE_POLL
                                     : blocks(row)         ? PROFILE_BLOCKING
                                                           : PROFILE_OTHER,
                            .args = call->args,
                            .start = call->start,
                            .end = recorder_now(call->thread->base.recorder),
                            .bytes = bytes_of(row, call->args),
                            .turns = blocks(row) ? thread->turns.pace.count : 0,
                            .dest = row->role == OSH_WRITE ? target_of(call) : -1,
                            .source = row->role == OSH_READ ? target_of(call) : -1,
                            .empty = row->role == OSH_POLL && !(int)result};
    osh_explain(call, &record);
    recorder_leave(call->thread->base.recorder, &record);
}

void osh_begin(struct osh_call *call)
{
    const struct hook_call *row = call->row;
    call->thread = osh_thread();
    /* The library makes such calls too, within the program's. */
    if (!call->thread || call->thread->call) {
        call->thread = NULL;
        return;
    }
    struct osh_thread *thread = call->thread;
    struct recorder *recorder = call->thread->base.recorder;
    if (row->role != OSH_POLL)
        hook_loop_break(&thread->loop);
    if (thread->turns.pace.waiting && !thread->loop.run.idle)
        hook_turns_end(&thread->turns);
    thread->call = row;
    thread->turns.pace.count = 0;
    call->timed_from = blocks(row) ? hook_turns_time_call(&thread->turns) : 0;
    osh_pending_begin(call);
    call->recorded = recorder && recorder_enter(recorder, call->site);
    call->start = call->recorded ? recorder_now(recorder) : 0;
}

static void conclude(const struct osh_call *call, word result)
{
    struct osh_thread *thread = call->thread;
    enum osh_role role = call->row->role;
    if (role == OSH_POLL && thread->polls_to_skip)
        thread->polls_to_skip--;
    else if (role == OSH_POLL)
        after_poll(call, result);
    osh_ring_after(role, target_of(call));
    if (role >= OSH_WAIT && !osh_progress_reached && hook_mode() != LL_MODE_OFF)
        LL_SELF_PASSED("this OpenSHMEM's progress loop is out of reach");
}

void osh_end(const struct osh_call *call, word result)
{
    if (!call->thread)
        return;
    struct osh_thread *thread = call->thread;
    const struct hook_call *row = call->row;
    /* Of the calls that start the library, only the one with two arguments can report failure. */
    if (row->role == OSH_INIT && (row->arity < 2 || !(int)result))
        start(call);
    else if (osh_bell)
        conclude(call, result);
    if (thread->turns.pace.waiting && !thread->loop.run.idle)
        hook_turns_end(&thread->turns);
    if (call->timed_from)
        hook_turns_count_call(&thread->turns, call->timed_from);
    osh_pending_end(call);
    if (call->recorded)
        record(call, result);
    if (row->role == OSH_FINALIZE && started) {
        started = false;
        ll_self_leave_ranks();
    }
    thread->call = NULL;
    set_gate(call->thread);
}

word osh_quiet(struct osh_thread *thread, struct hook_call *row, word argument)
{
    thread->call = row;
    thread->turns.pace.count = 0;
    int64_t start = hook_turns_time_call(&thread->turns);
    word result = ((word(*)(word))row->real)(argument);
    thread->call = NULL;
    if (thread->shown.since)
        hook_shown_end(&thread->shown);
    if (thread->turns.pace.waiting)
        hook_turns_end(&thread->turns);
    if (start)
        hook_turns_count_call(&thread->turns, start);
    return result;
}

word osh_dispatch(struct hook_call *row, const word *args, const struct hook_site *site)
{
    if (!hook_real(row, site->caller))
        return 0;
    struct osh_call call = {.row = row, .args = args, .site = site};
    osh_begin(&call);
    word result = hook_pass(row, args);
    osh_end(&call, result);
    return result;
}
