/* What every runtime's state for a thread begins with. */
#ifndef LULL_HOOK_RECORD_THREAD_H
#define LULL_HOOK_RECORD_THREAD_H

#include "hook/loader/runtime.h"
#include "hook/record/recorder.h"

struct hook_thread {
    struct recorder *recorder; /* one for all runtimes; NULL unless calls are recorded */
};

/* Makes this thread's state for a runtime, at the thread-local pointer `home`, and has the summary
 * name the runtime. NULL if there is no memory; the call then passes through. Keeps errno. */
void *hook_thread_create(const struct hook_runtime *runtime, void *home);

/* Defines NAME_thread(), which gives the state at NAME_this_thread and makes it on first use. */
#define HOOK_THREAD(name)                                                                     \
    extern const struct hook_runtime name##_runtime;                                          \
    extern LL_THREAD_LOCAL struct name##_thread *name##_this_thread;                          \
    static inline struct name##_thread *name##_thread(void)                                   \
    {                                                                                         \
        return name##_this_thread ? name##_this_thread                                        \
                                  : hook_thread_create(&name##_runtime, &name##_this_thread); \
    }

#endif
