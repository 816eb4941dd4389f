/* The hooks' state for one thread. It is on the heap, because a preloaded library's static
 * thread-local data is carved out of every thread's stack, whether it is used or not. */
#ifndef LULL_HOOK_THREAD_H
#define LULL_HOOK_THREAD_H

#include "core/clock.h"
#include "hook/device_wait.h"
#include "hook/idle_loop.h"
#include "hook/mpi/state.h"

struct hook_thread {
    struct mpi_thread mpi;
    struct hook_loop mpi_loop, cuda_loop;
    struct hook_work cuda_work, opencl_work;
    struct {
        word stream;
        uint64_t era; /* 0, or the count of destroyed streams and contexts + 1 at that launch */
    } cuda_last;
    bool in_opencl;
};

extern LL_THREAD_LOCAL struct hook_thread *hook_this_thread;
struct hook_thread *hook_thread_create(void);

/* NULL if there is no memory; the call then passes through. */
static inline struct hook_thread *hook_thread(void)
{
    return hook_this_thread ? hook_this_thread : hook_thread_create();
}

#endif
