/* The seam: all that the rest of the preloaded library knows of a runtime. Its folder defines
 * `const struct hook_runtime NAME_runtime`, and runtimes/list.def has the line RUNTIME(NAME). */
#ifndef LULL_HOOK_LOADER_RUNTIME_H
#define LULL_HOOK_LOADER_RUNTIME_H

#include "base/clock.h"
#include "hook/loader/call.h"

struct record;
enum { HOOK_LONGEST_SPELLING = 256 };

enum hook_yield {
    HOOK_NOT_MINE,
    HOOK_YIELD,  /* the runtime's, and to be made */
    HOOK_PAUSED, /* Lull has spun, yielded or slept in its place */
};

/* So many of this thread's next yields are made without asking any runtime. Each page that is
 * touched between two switches of process is a TLB miss. */
extern LL_THREAD_LOCAL unsigned hook_plain_yields;

/* The same for the yields of one loop of the program's. */
extern LL_THREAD_LOCAL struct hook_own_yields {
    const void *caller;
    unsigned left;
} hook_own_yields;

/* Only `name` is needed. */
struct hook_runtime {
    const char *name;  /* as the summary gives it, once a thread has its state */
    bool names_itself; /* with ll_self_uses() instead, as a mere question to it is no use */

    /* Its calls. Where each has a second name, the rows for those follow in the same order. */
    struct hook_call *calls;
    size_t count, second_names;
    const char *prefixes[2]; /* each name begins with one of them */
    bool sorted;             /* as by strcmp */
    void (*fill)(void);      /* see HOOK_FILL */

    /* Patterns for the file names of its libraries, ended by NULL. No call site is in them. */
    const char *const *libraries;

    /* Of its state for a thread, which begins with a struct hook_thread. */
    size_t thread_size;

    /* Turns. Any thread has called sched_yield from `caller`, with its stack at `stack`; or it has
     * polled UCX, where the answer says whether that was in a call of this runtime's. */
    enum hook_yield (*on_yield)(const void *caller, const void *stack);
    bool (*on_network_turn)(bool moved);

    /* Any thread is about to call dlsym, as programs do once they have opened a library. */
    void (*on_lookup)(void);

    /* The call log. `spell` writes an argument of this kind in the runtime's own way, or returns
     * false. */
    bool (*spell)(const struct record *record, int kind, word value,
                  char text[HOOK_LONGEST_SPELLING]);
    bool returns_no_status;
};

/* Ended by NULL. */
extern const struct hook_runtime *const hook_runtimes[];

/* The row with this name, or NULL. */
struct hook_call *hook_runtime_find(const struct hook_runtime *runtime, const char *name);

/* NULL for a row that is in no runtime's table. */
const struct hook_runtime *hook_runtime_of(const struct hook_call *call);

/* A call's first name, under which it is recorded. */
const char *hook_first_name(const struct hook_call *call);

/* Every row's id is less. */
size_t hook_id_limit(void);

#endif
