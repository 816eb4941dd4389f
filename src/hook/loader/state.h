/* Memory that lasts as long as a thread. It is on the heap, because a preloaded library's static
 * thread-local data is carved out of every thread's stack, whether it is used or not. */
#ifndef LULL_HOOK_LOADER_STATE_H
#define LULL_HOOK_LOADER_STATE_H

#include <stddef.h>

/* Returns zeros, or NULL if there is no memory. `home` is a thread-local pointer, which points to
 * them until the thread ends or is a forked child. At the thread's end, `end` is called first
 * unless it is NULL. Keeps errno. */
void *hook_state_create(void *home, size_t size, void (*end)(void *state));

#endif
