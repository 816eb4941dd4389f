/* Waiting for a GPU, whichever API it is behind.
 *
 * The program's call is made at once, so its place in the order of work, its results and its errors
 * are the runtime's. A wrapper only notes what the call is. The runtime's waiting loop calls out on
 * every pass, and that *turn* is where Lull spins or sleeps. A wait is an unbroken run of turns. */
#ifndef LULL_HOOK_DEVICE_WAIT_H
#define LULL_HOOK_DEVICE_WAIT_H

#include "hook/call.h"
#include "wait/engine.h"

#include "core/hash.h"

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

/* Sets up `waiter` for the next wait on this work, and counts that wait. */
void hook_work_describe(struct hook_work *work, enum ll_api api, struct ll_waiter *waiter);

enum hook_device_call {
    HOOK_UNWRAPPED, /* or no call at all */
    HOOK_POLLS,
    HOOK_LAUNCHES,    /* waits only for room in the queue, unless launches are made to block */
    HOOK_QUEUES_COPY, /* the runtime may still choose to wait */
    HOOK_COPIES,
    HOOK_MAY_WAIT,
    HOOK_WAITS,
};

enum { HOOK_BRIEF_WAITS = 8 };

/* One for each thread; starts as zeros. What a launch touches comes first. */
struct hook_device {
    uint8_t call, api; /* enum hook_device_call and enum ll_api */
    bool waited;       /* in this call */
    bool in_turn;
    unsigned turns;        /* in this run */
    uint64_t kernel, size; /* of this call */
    struct hook_work work;
    struct ll_backlog backlog;

    word place; /* where in the runtime the turns come from */
    int64_t begun, left_at, unseen_until;
    bool slept;       /* in the last turn */
    bool gives_turns; /* in its latest long wait */
    /* Kinds of wait that have proved too brief to manage, and how often they may yet go unseen. */
    struct hook_brief {
        uint16_t tag, passes;
    } brief[HOOK_BRIEF_WAITS], *kind;
    struct ll_waiter waiter;
};

/* Makes any call but a launch. `bytes` is the size of a copy. */
word hook_device_call(struct hook_device *device, enum ll_api api, enum hook_device_call kind,
                      uint64_t bytes, struct hook_call *call, const word *args);

/* A turn, called from `caller` with its stack at `stack`. Returns true if it gave up the core. */
bool hook_device_turn(struct hook_device *device, const void *caller, const void *stack);

static inline bool hook_device_blocks(const struct hook_device *device)
{
    return device->call >= HOOK_COPIES;
}

/* Ends the run of turns. Returns how long it was if it was a wait, or else 0. */
int64_t hook_device_end_run(struct hook_device *device);

HOOK_INLINE void hook_device_enter(struct hook_device *device, enum ll_api api,
                                   enum hook_device_call kind, uint64_t kernel, uint64_t size)
{
    if (device->turns)
        hook_device_end_run(device);
    device->call = kind;
    device->api = api;
    device->waited = false;
    device->kernel = kernel;
    device->size = size;
}

HOOK_INLINE word hook_device_launch(struct hook_device *device, enum ll_api api, uint64_t kernel,
                                    uint64_t size, struct hook_call *call, const word *args)
{
    hook_device_enter(device, api, HOOK_LAUNCHES, kernel, size);
    word result = hook_pass(call, args);
    int64_t waited = device->turns ? hook_device_end_run(device) : 0;
    device->call = HOOK_UNWRAPPED;
    if ((int)result)
        return result;
    device->backlog.launches++;
    if (device->waited)
        ll_engine_queue_was_full(api, &device->backlog, kernel, waited);
    else
        hook_work_add(&device->work, kernel, size);
    return result;
}

#endif
