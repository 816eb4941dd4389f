/* Waiting for a GPU, whichever API it is behind.
 *
 * Lull only ever waits *before* the program's own blocking call, and then makes that call with the
 * same arguments. Its result, its errors and its memory ordering are therefore the runtime's. */
#ifndef LULL_HOOK_DEVICE_WAIT_H
#define LULL_HOOK_DEVICE_WAIT_H

#include "hook/call.h"
#include "wait/engine.h"

enum { HOOK_BRIEF_WAITS = 8 };

/* A kind of wait that has proved too short to manage, and how often it may yet skip the engine. */
struct hook_brief {
    uint16_t tag, passes;
};

/* What a thread has submitted since it last waited. */
struct hook_work {
    uint64_t kernels; /* which ones, in order */
    uint64_t sizes;   /* the same with their grids and byte counts */
    int64_t started;
    unsigned waits; /* since the last submission */
    struct hook_brief brief[HOOK_BRIEF_WAITS];
};

void hook_work_add(struct hook_work *work, uint64_t identity, uint64_t size);

/* Sets up `waiter` for the next wait on this work. */
void hook_work_describe(struct hook_work *work, enum ll_api api, struct ll_waiter *waiter);

enum hook_blocking {
    HOOK_SYNCHRONISES, /* the call returns as soon as the work is done */
    HOOK_THEN_COPIES,  /* it waits for the work, then does some of its own */
    HOOK_MAY_BLOCK,    /* the same, but runtimes are free to return early */
};

/* How to ask about the work. `open` runs only if the wait turns out to be worth managing. */
struct hook_probe {
    bool (*open)(struct hook_probe *probe); /* false if the work cannot be watched */
    bool (*busy)(struct hook_probe *probe); /* false on any error, too */
    void (*close)(struct hook_probe *probe);
};

/* Waits cheaply, then makes the real call and returns its result. */
word hook_device_wait(struct hook_work *work, enum ll_api api, enum hook_blocking blocking,
                      struct hook_probe *probe, struct hook_call *call, const word *args);

/* Ask this first. If the call is a wait that is always brief after this work, it makes and counts
 * the call, and returns true. A host-bound program has the engine's code and tables cold. */
bool hook_brief_wait(struct hook_work *work, enum ll_api api, struct hook_call *call,
                     const word *args, word *result);

#endif
