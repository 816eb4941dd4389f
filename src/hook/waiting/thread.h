/* The hooks' state for one thread. It is on the heap, because a preloaded library's static
 * thread-local data is carved out of every thread's stack, whether it is used or not. */
#ifndef LULL_HOOK_WAITING_THREAD_H
#define LULL_HOOK_WAITING_THREAD_H

#include "base/clock.h"
#include "hook/record/recorder.h"
#include "hook/runtimes/mpi/state.h"
#include "hook/runtimes/shmem/state.h"
#include "hook/waiting/device_wait.h"
#include "hook/waiting/idle_loop.h"

/* The one kernel launch that a thread is timing between two events. */
struct cuda_sample {
    word events[2];
    struct profile_call *kernel;
    int64_t taken, asked, cost;
    uint64_t era;
};

struct hook_thread {
    struct recorder *recorder; /* NULL unless calls are recorded */
    /* Before the tables at the end of `mpi`, so that a call touches one page. */
    struct hook_device device;
    struct osh_thread shmem;
    struct hook_loop mpi_loop;
    struct mpi_thread mpi;
    struct hook_loop cuda_loop;
    struct ll_waiter cuda_poller; /* while that loop is idle */
    struct {
        uint64_t run;     /* brief launches timed since the last slow one */
        uint64_t untimed; /* launches to leave untimed before the next */
    } cuda_timing;
    struct cuda_sample cuda_sample;
    struct {
        struct profile_call *alone; /* the kernel, if nothing else was submitted since a wait */
        int64_t launched;
        bool busy;
    } opencl_last;
};

extern LL_THREAD_LOCAL struct hook_thread *hook_this_thread;
struct hook_thread *hook_thread_create(void);

/* In a forked child: the next call starts afresh. */
void hook_thread_forget(void);

/* NULL if there is no memory; the call then passes through. */
static inline struct hook_thread *hook_thread(void)
{
    return hook_this_thread ? hook_this_thread : hook_thread_create();
}

#endif
