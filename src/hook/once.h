/* Loading a runtime's functions once, without a lock: a thread that arrives during the loading is
 * told that they are missing, and passes its call through. */
#ifndef LULL_HOOK_ONCE_H
#define LULL_HOOK_ONCE_H

#include <stdatomic.h>
#include <stdbool.h>

/* Starts as zeros. */
struct hook_once {
    _Atomic bool tried, loaded;
};

/* Whether `load`, which only the first caller runs, has succeeded. */
static inline bool hook_load_once(struct hook_once *once, bool (*load)(const void *inside),
                                  const void *inside)
{
    if (!once->tried && !atomic_exchange(&once->tried, true))
        once->loaded = load(inside);
    return once->loaded;
}

#endif
