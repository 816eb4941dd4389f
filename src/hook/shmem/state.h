/* The OpenSHMEM hook's state for one thread. */
#ifndef LULL_HOOK_SHMEM_STATE_H
#define LULL_HOOK_SHMEM_STATE_H

#include "hook/idle_loop.h"
#include "hook/turns.h"

struct osh_thread {
    const struct hook_call *call; /* in progress, unless it took the shortcut; or NULL */
    int target;                   /* the PE of the latest access */
    unsigned turns_taken;         /* by the library's progress loop since the latest call began */
    unsigned polls_to_skip;       /* of the program's own, before they are looked at again */
    bool in_use;                  /* the thread has made an OpenSHMEM call */
    bool quick;                   /* nothing calls for more than the wrappers do inline */
    bool waiting;                 /* `turns` is in use */
    struct hook_turns turns;
    struct hook_loop loop;
};

#endif
