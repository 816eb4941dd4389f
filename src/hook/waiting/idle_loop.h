/* Following a run of the program's own polls that find nothing. It is a wait only if the loop is
 * shown to be idle (idle_proof.h), or the user says that all are. */
#ifndef LULL_HOOK_WAITING_IDLE_LOOP_H
#define LULL_HOOK_WAITING_IDLE_LOOP_H

#include "engine/policy/own_loop.h"
#include "hook/loader/call.h"

/* One for each thread and runtime; starts as zeros. */
struct hook_loop {
    struct ll_own_loop run;
    const void *proved_at; /* the call in the loop, unless it is idle by the user's word */
};

/* After a poll that returned `result` and found nothing; `flag_at` is the argument that points to
 * an int which says so, or -1. Returns whether the loop is idle. */
bool hook_loop_missed(struct hook_loop *loop, const struct hook_call *call, const word *args,
                      int flag_at, word result, const struct hook_site *site);

/* After a poll that found something, and before any call that gives the runtime work. */
static inline void hook_loop_break(struct hook_loop *loop)
{
    if (loop->run.misses)
        *loop = (struct hook_loop){.run.offered_at = loop->run.offered_at};
}

#endif
