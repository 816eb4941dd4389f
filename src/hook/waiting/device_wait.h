/* Waiting for a GPU, whichever API it is behind.
 *
 * The program's call is made at once, so its place in the order of work, its results and its errors
 * are the runtime's. A wrapper only notes what the call is. The runtime's waiting loop calls out on
 * every pass, and that *turn* is where Lull spins or sleeps. A wait is an unbroken run of turns. */
#ifndef LULL_HOOK_WAITING_DEVICE_WAIT_H
#define LULL_HOOK_WAITING_DEVICE_WAIT_H

#include "engine/policy/device_turns.h"
#include "engine/waiter.h"
#include "hook/loader/call.h"
#include "hook/loader/state.h"
#include "hook/record/board.h"

#include "base/hash.h"

enum {
    /* Waits past this many on one submission share a key, or each would be a stranger. */
    HOOK_DISTINCT_WAITS = 8,
    /* A larger copy may go in pieces, with a wait for each. */
    HOOK_ONE_PIECE = 64 << 10,
};

/* What a thread has submitted since it last waited. */
struct hook_work {
    uint64_t kernels; /* which ones, in order */
    uint64_t sizes;   /* the same with their grids and byte counts */
    int64_t started;
    unsigned waits; /* since the last submission */
};

static inline void hook_work_add(struct hook_work *work, uint64_t identity, uint64_t size)
{
    if (work->waits || !work->started)
        *work = (struct hook_work){.started = ll_now()};
    work->kernels = ll_hash(work->kernels, identity);
    work->sizes = ll_hash(ll_hash(work->sizes, identity), size);
}

static inline void hook_work_count_wait(struct hook_work *work)
{
    work->waits += work->waits < HOOK_DISTINCT_WAITS;
}

/* Sets up `waiter` for the next wait on this work, and counts that wait. */
void hook_work_describe(struct hook_work *work, struct ll_waiter *waiter);

enum hook_device_call {
    HOOK_UNWRAPPED, /* or no call at all */
    HOOK_POLLS,
    HOOK_LAUNCHES,    /* waits only for room in the queue, unless launches are made to block */
    HOOK_QUEUES_COPY, /* the runtime may still choose to wait */
    HOOK_COPIES,
    HOOK_MAY_WAIT,
    HOOK_WAITS,
};

/* One for each thread; starts as zeros. What a launch touches comes first. */
struct hook_device {
    uint8_t call; /* enum hook_device_call */
    bool waited;  /* in this call */
    bool in_turn;
    bool turning;                /* `turns` has a run, and a launch need not look there */
    bool quick;                  /* a call needs nothing but to be noted here */
    bool gives_turns;            /* the runtime did in its latest long wait */
    uint64_t kernel, size;       /* of this call */
    const struct hook_call *row; /* likewise; the runtime sets it */
    struct hook_work work;
    struct ll_backlog backlog;

    struct ll_device_turns turns;
    int64_t unreported_waits, unreported_time; /* brief ones, until the next wait has time */
    struct ll_waiter waiter;
    const word *stack; /* of a call that may give no turns; the runtime sets it */
    struct hook_shown shown;
};

/* The other modes call for another flag of the driver's, which only the long way into a call sets.
 */
static inline bool hook_mode_has_turns(void)
{
    return hook_mode() != LL_MODE_OFF && hook_mode() != LL_MODE_BLOCK;
}

/* The runtimes share it, as one may be built on another. NULL if there is no memory. */
extern LL_THREAD_LOCAL struct hook_device *hook_this_device;
static inline struct hook_device *hook_device(void)
{
    return hook_this_device ? hook_this_device
                            : hook_state_create(&hook_this_device, sizeof *hook_this_device, NULL);
}

/* A turn, called from `caller` with its stack at `stack`. Returns true if it gave up the core.
 * A runtime that makes the same call for other ends too is `talkative`. */
bool hook_device_turn(struct hook_device *device, const void *caller, const void *stack,
                      bool talkative);

static inline bool hook_device_blocks(const struct hook_device *device)
{
    return device->call >= HOOK_COPIES;
}

/* Ends the run of turns. Returns how long it was if it was a wait, or else 0. */
int64_t hook_device_end_run(struct hook_device *device);

HOOK_INLINE void hook_device_enter(struct hook_device *device, enum hook_device_call kind,
                                   uint64_t kernel, uint64_t size)
{
    if (__builtin_expect(device->turning, 0))
        hook_device_end_run(device);
    device->call = kind;
    device->waited = false;
    device->kernel = kernel;
    device->size = size;
}

void hook_device_launch_had_turns(struct hook_device *device, word result);

/* After a launch, which hook_device_enter() began. */
HOOK_INLINE word hook_device_launched(struct hook_device *device, word result)
{
    device->backlog.launches += !(int)result;
    if (__builtin_expect(device->turning, 0))
        hook_device_launch_had_turns(device, result);
    else if (__builtin_expect(!(int)result, 1))
        hook_work_add(&device->work, device->kernel, device->size);
    device->call = HOOK_UNWRAPPED;
    return result;
}

void hook_device_show(struct hook_device *device, const word *stack, enum board_wait_flag flags);

/* After a blocking call that gave no turns. `cpu` is 0, or the thread's CPU time at `start`. */
void hook_device_had_no_turns(struct hook_device *device, int64_t start, int64_t cpu);

/* Makes any call but a launch. `bytes` is the size of a copy. */
HOOK_INLINE word hook_device_call(struct hook_device *device, enum hook_device_call kind,
                                  uint64_t bytes, void *real, int arity, const word *args)
{
    hook_device_enter(device, kind, 0, bytes);
    /* A large copy's own work would look like spinning. */
    bool blocks = kind == HOOK_WAITS || (kind == HOOK_COPIES && bytes <= HOOK_ONE_PIECE);
    device->backlog.synchronised |= kind >= HOOK_COPIES;
    bool fresh = !device->work.waits;
    int64_t cpu = 0, start = 0;
    if (__builtin_expect(blocks && fresh && !device->gives_turns, 0) && hook_mode() != LL_MODE_OFF)
        cpu = ll_clock(CLOCK_THREAD_CPUTIME_ID);
    if (blocks && (fresh || !device->gives_turns))
        start = ll_now();
    bool shown = kind >= HOOK_COPIES && !device->gives_turns;
    if (shown)
        hook_device_show(device, device->stack, BOARD_NO_TURNS);
    word result = hook_invoke(real, arity, args);
    if (device->turning)
        hook_device_end_run(device);
    if (shown || device->waited)
        hook_shown_end(&device->shown);
    device->call = HOOK_UNWRAPPED;
    if (device->waited)
        return result;
    if (start)
        hook_device_had_no_turns(device, start, cpu);
    if (kind == HOOK_QUEUES_COPY)
        hook_work_add(&device->work, kind, bytes);
    else if (kind == HOOK_COPIES || kind == HOOK_WAITS)
        hook_work_count_wait(&device->work);
    return result;
}

#endif
