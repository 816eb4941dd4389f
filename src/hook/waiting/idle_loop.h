/* Following a run of the program's own polls that find nothing. It is a wait only if the loop is
 * shown to be idle (idle_proof.h), or the user says that all are. */
#ifndef LULL_HOOK_WAITING_IDLE_LOOP_H
#define LULL_HOOK_WAITING_IDLE_LOOP_H

#include "hook/loader/call.h"

/* Most runs of misses end soon, or turn out to be work, so this many may go unseen between looks.
 */
enum { HOOK_POLLS_SKIPPED = 1024 };

/* One for each thread and API; starts as zeros. */
struct hook_loop {
    uint64_t misses; /* those that went unseen too */
    bool idle;
    const void *proved_at; /* the call in the loop, unless `idle` is the user's word */
    uint64_t looked_after; /* so many misses */
    int64_t looked_at;
};

/* After a poll that returned `result` and found nothing; `flag_at` is the argument that points to
 * an int which says so, or -1. Returns whether the loop is idle. */
bool hook_loop_missed(struct hook_loop *loop, const struct hook_call *call, const word *args,
                      int flag_at, word result, const struct hook_site *site);

/* After a miss in a loop that is not idle. Returns how many polls may now go unseen. */
static inline unsigned hook_loop_skip(struct hook_loop *loop)
{
    loop->misses += HOOK_POLLS_SKIPPED;
    return HOOK_POLLS_SKIPPED;
}

/* After a poll that found something, and before any call that gives the runtime work. */
static inline void hook_loop_break(struct hook_loop *loop)
{
    if (loop->misses)
        *loop = (struct hook_loop){0};
}

#endif
