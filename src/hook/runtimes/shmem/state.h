/* The OpenSHMEM hook's state for one thread. */
#ifndef LULL_HOOK_RUNTIMES_SHMEM_STATE_H
#define LULL_HOOK_RUNTIMES_SHMEM_STATE_H

#include "hook/waiting/idle_loop.h"
#include "hook/waiting/turns.h"

struct osh_thread {
    const struct hook_call *call; /* in progress, unless it took the shortcut; or NULL */
    unsigned turns_taken;         /* by the library's progress loop in that call */
    unsigned stalled;             /* turns in a row that moved nothing, outside blocking calls */
    unsigned serving;             /* counts down to 1 after a turn of a wait that moved data */
    unsigned polls_to_skip;       /* of the program's own, before they are looked at again */
    bool waiting;                 /* `turns` is in use */
    bool judging;                 /* `loop` has to see every call */
    struct hook_turns turns;
    struct hook_loop loop;
};

#endif
