/* Backing off inside an OpenSHMEM library's progress loop, and whom each call rings.
 * A wrong or missing ring costs time only: every sleep also times out. */
#include "hook/runtimes/shmem/shmem.h"

enum { TURNS_TO_SEE_A_STALL = 256 };

_Atomic bool osh_progress_reached;

static void describe(struct ll_waiter *waiter, enum osh_role role)
{
    unsigned channels = role == OSH_WAIT || role == OSH_POLL ? 1U << LL_CHANNEL_MEMORY
                        : role >= OSH_GROUP                  ? 1U << LL_CHANNEL_GROUP
                                                             : 0;
    *waiter = (struct ll_waiter){
        .wait.on_peer = true,
        .listener = {osh_bell, ll_doorbell_bit(ll_self()->rank), channels, 0},
    };
}

/* Some accesses need the target to run its progress loop: those to static variables, and all over
 * TCP. Nothing says which, except that the caller's own loop keeps turning in vain. */
static void ring_if_stalled(struct osh_thread *thread, bool moved)
{
    thread->stalled = moved ? 0 : thread->stalled + 1;
    if (thread->stalled && thread->stalled % TURNS_TO_SEE_A_STALL == 0)
        ll_doorbell_tap(osh_bell, LL_CHANNEL_DIRECT, LL_EVERYONE);
}

/* When a call starts to wait, and when it sees progress. Any call but a plain wait may be held up
 * by accesses that a sleeper has yet to serve. */
static void ring_during(enum osh_role role, bool starting)
{
    if (starting && role != OSH_WAIT && role != OSH_POLL)
        ll_doorbell_ring(osh_bell, LL_CHANNEL_DIRECT, LL_EVERYONE);
    else if (role >= OSH_GROUP)
        ll_doorbell_tap(osh_bell, LL_CHANNEL_GROUP, LL_EVERYONE);
}

void osh_ring_after(enum osh_role role, int pe)
{
    if (role == OSH_WRITE)
        ll_doorbell_tap(osh_bell, LL_CHANNEL_MEMORY, ll_doorbell_bit(pe));
    else if (role == OSH_UNLOCK)
        ll_doorbell_tap(osh_bell, LL_CHANNEL_MEMORY, LL_EVERYONE);
    else if (role >= OSH_GROUP)
        ll_doorbell_tap(osh_bell, LL_CHANNEL_GROUP, LL_EVERYONE);
}

static void back_off(struct osh_thread *thread, enum osh_role role)
{
    if (!thread->turns.pace.waiting) {
        describe(&thread->turns.waiter, role);
        hook_turns_begin(&thread->turns);
        ring_during(role, true);
    }
    bool moved = thread->turns.pace.serving;
    thread->turns.pace.serving = 0;
    moved = hook_turns_next(&thread->turns, moved);
    if (hook_shown_turn(&thread->shown, moved))
        osh_show(thread, 0);
    if (moved)
        ring_during(role, false);
}

__attribute__((noinline)) static void turn_of_call(struct osh_thread *thread, enum osh_role role)
{
    if (!atomic_load_explicit(&osh_progress_reached, memory_order_relaxed))
        osh_progress_reached = true;
    if (ll_turn_is_free(&thread->turns.pace) || role < OSH_QUIET || !osh_bell)
        return;
    if ((hook_mode() == LL_MODE_OFF || role == OSH_CALLOC) &&
        hook_shown_turn(&thread->shown, false))
        osh_show(thread, 0);
    if (hook_mode() == LL_MODE_OFF)
        return;
    if (role != OSH_CALLOC) {
        back_off(thread, role);
    } else if (thread->turns.pace.count == LL_FREE_TURNS + 1) {
        LL_SELF_PASSED("waking late in shmem_calloc could wipe out other PEs' writes");
        ring_during(role, true);
    }
}

bool osh_on_network_turn(bool moved)
{
    struct osh_thread *thread = osh_bell ? osh_thread() : osh_this_thread;
    if (!thread || !(osh_bell || thread->call))
        return false;
    enum osh_role role = thread->call ? thread->call->role : OSH_WRITE;
    if (ll_turn_serves(&thread->turns.pace, moved))
        thread->turns.pace.count++;
    else if (role != OSH_READ && role != OSH_WRITE)
        turn_of_call(thread, role);
    else if (osh_bell)
        ring_if_stalled(thread, moved);
    return true;
}

/* While Lull is pacing the thread, the library's own yields would only add to that. */
__attribute__((hot)) enum hook_yield osh_on_yield(const void *caller, const void *stack)
{
    (void)caller, (void)stack;
    const struct osh_thread *thread = osh_this_thread;
    return thread && thread->call && thread->turns.pace.waiting && !thread->turns.pace.serving
               ? HOOK_PAUSED
               : HOOK_NOT_MINE;
}

void osh_poll_turn(struct osh_thread *thread)
{
    if (!ll_turn_serves(&thread->turns.pace, false))
        back_off(thread, OSH_POLL);
}
