/* Waiting for a GPU, whichever API it is behind: see device_wait.h. */
#include "hook/waiting/device_wait.h"

#include "base/clock.h"

/* Longer than a thread that shares the queue takes to come back to it. */
#define DEEP_QUEUE_MEMORY (50 * LL_MS)
/* A call that finds its work done returns sooner. */
#define SHORTEST_WAIT (10 * LL_US)
/* Long enough to tell from its CPU time whether a wait spun. */
#define TELLING_WAIT (2 * LL_MS)

LL_THREAD_LOCAL struct hook_device *hook_this_device;

void hook_work_describe(struct hook_work *work, struct ll_waiter *waiter)
{
    *waiter = (struct ll_waiter){
        .wait = {.key = ll_hash(work->sizes, work->waits) | 1,
                 .family = ll_hash(work->kernels, work->waits) << 1 | 2,
                 .started = work->waits ? 0 : work->started},
    };
    hook_work_count_wait(work);
}

static bool may_go_in_pieces(const struct hook_device *device)
{
    return (device->call == HOOK_COPIES || device->call == HOOK_QUEUES_COPY) &&
           device->size > HOOK_ONE_PIECE;
}

static void report(struct hook_device *device)
{
    struct ll_tally *tally = &ll_self()->tally;
    ll_count(&tally->waits, device->unreported_waits);
    ll_count(&tally->waited, device->unreported_time);
    device->unreported_waits = device->unreported_time = 0;
}

/* Threads that take turns to fill one queue, as PyTorch's two do, cannot all measure it. */
static bool queue_is_deep(const struct hook_device *device)
{
    static _Atomic int64_t seen_at;
    if (ll_backlog_is_deep(&device->backlog))
        seen_at = device->turns.begun;
    return device->turns.begun - seen_at < DEEP_QUEUE_MEMORY;
}

void hook_device_show(struct hook_device *device, const word *stack, enum board_wait_flag flags)
{
    hook_show_done(hook_show(&device->shown, device->call ? device->row : NULL,
                             hook_place_at(stack, true), flags));
}

/* The first sleep may last for all of the wait. Nothing tells when a call without a wrapper ends.
 */
static void show_turn(struct hook_device *device, const word *stack, int64_t now)
{
    if (device->shown.wait) {
        hook_shown_look(&device->shown, now);
    } else {
        device->shown.since = device->turns.begun;
        hook_device_show(device, stack, device->call ? 0 : BOARD_POLLING);
    }
}

static void begin_wait(struct hook_device *device)
{
    report(device);
    device->quick &= hook_mode_has_turns();
    struct hook_work *work = &device->work;
    struct ll_wait *wait = &device->waiter.wait;
    if (device->call == HOOK_LAUNCHES && !device->waited)
        hook_work_add(work, device->kernel, device->size);
    hook_work_describe(work, &device->waiter);
    if (may_go_in_pieces(device)) { /* The transfer itself is part of the wait. */
        wait->key = ll_hash(wait->key, device->size) | 1;
        wait->family = ll_hash(wait->family, device->size) << 1 | 2;
    }
    if (device->call == HOOK_LAUNCHES && queue_is_deep(device))
        *wait = (struct ll_wait){.unhurried = true};
    wait->naps_only = !device->call;
    device->waited = device->gives_turns = true;

    ll_device_turns_kind(&device->turns, wait->key);
}

__attribute__((hot)) int64_t hook_device_end_run(struct hook_device *device)
{
    bool was_wait = ll_device_turns_are_wait(&device->turns);
    device->turns.count = device->turning = 0;
    if (!was_wait)
        return 0;
    if (!hook_device_blocks(device)) /* Else it is shown until the call returns. */
        hook_shown_end(&device->shown);
    struct ll_waiter *waiter = &device->waiter;
    int64_t waited = device->turns.left_at - device->turns.begun;
    if (waiter->thread) { /* The engine counts a wait from when it first sees it. */
        device->unreported_time += waiter->wait.begun - device->turns.begun;
        ll_waiter_finish_at(waiter, device->turns.left_at);
    } else {
        device->unreported_waits++;
        device->unreported_time += waited;
    }
    if (waited >= TELLING_WAIT)
        report(device);

    ll_device_turns_learn(&device->turns, waiter->wait.slept);
    if (device->call != HOOK_LAUNCHES)
        ll_backlog_waited(&device->backlog, waited);
    return waited;
}

void hook_device_launch_had_turns(struct hook_device *device, word result)
{
    int64_t waited = hook_device_end_run(device);
    if ((int)result)
        return;
    if (!device->waited) {
        hook_work_add(&device->work, device->kernel, device->size);
        return;
    }
    if (ll_backlog_is_deep(&device->backlog)) /* It may now rest for many kernels. */
        hook_device_show(device, __builtin_dwarf_cfa(), BOARD_NO_TURNS);
    ll_engine_queue_was_full(&device->backlog, waited);
    hook_shown_end(&device->shown);
}

__attribute__((hot)) bool hook_device_turn(struct hook_device *device, const void *caller,
                                           const void *stack, bool talkative)
{
    /* A signal handler may yield during a turn. */
    if (device->call == HOOK_POLLS || device->in_turn)
        return false;
    device->in_turn = true;
    int64_t now = ll_now();
    word place = ll_hash((word)caller, (word)stack);
    enum ll_device_call call = !device->call              ? LL_UNKNOWN_CALL
                               : may_go_in_pieces(device) ? LL_CALL_IN_PIECES
                               : talkative                ? LL_TALKATIVE_CALL
                                                          : LL_CALL_OF_ONE_WAIT;
    if (ll_device_turns_broke(&device->turns, call, place, now))
        hook_device_end_run(device);
    if (ll_device_turns_count(&device->turns, place, now))
        begin_wait(device);
    enum ll_action action = LL_SPIN;
    bool lasts = ll_device_turn_is_managed(&device->turns, now);
    if (lasts)
        show_turn(device, stack, now);
    if (lasts && (device->waiter.thread || hook_mode() != LL_MODE_OFF)) {
        action = ll_waiter_pause(&device->waiter);
        now = ll_now();
    }
    device->turns.left_at = now;
    device->turns.paused = action != LL_SPIN;
    device->turning = true;
    device->in_turn = false;
    return device->turns.paused;
}

void hook_device_had_no_turns(struct hook_device *device, int64_t start, int64_t cpu)
{
    int64_t waited = ll_now() - start;
    if (waited < SHORTEST_WAIT)
        return;
    struct ll_tally *tally = &ll_self()->tally;
    ll_count(&tally->waits, 1);
    ll_count(&tally->waited, waited);
    if (waited < TELLING_WAIT)
        return;
    device->gives_turns = false;
    if (cpu) {
        if ((ll_clock(CLOCK_THREAD_CPUTIME_ID) - cpu) * 4 > waited)
            LL_SELF_PASSED("the runtime spun in them, in a loop that is out of reach");
        else
            LL_SELF_PASSED("the runtime already slept in them");
    }
}
