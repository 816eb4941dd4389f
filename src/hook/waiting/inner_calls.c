/* The functions that runtimes call from their own waiting loops. Standing in for
 * them is how Lull gets a say inside a blocking call. */
#include "hook/runtimes/cuda/cuda.h"
#include "hook/runtimes/mpi/mpi.h"
#include "hook/runtimes/shmem/shmem.h"

#include "base/sleep.h"

#include <sched.h>
#include <sys/syscall.h>

HOOK_EXPORT unsigned ucp_worker_progress(void *worker);
unsigned ucp_worker_progress(void *worker)
{
    static struct hook_call row = {.name = "ucp_worker_progress"};
    unsigned (*real)(void *) = (unsigned (*)(void *))hook_real(&row, __builtin_return_address(0));
    unsigned events = real ? real(worker) : 0;
    struct hook_thread *thread = hook_this_thread;
    if (thread && thread->mpi.call.seal)
        mpi_progress_on_network_turn(events);
    else if ((osh_bell || (thread && thread->shmem.call)) && (thread = hook_thread()))
        osh_on_turn(&thread->shmem, events);
    return events;
}

/* Straight to the kernel: an allocator may yield at a moment when dlsym is not safe. Inline where
 * possible, since every jump and return after a switch of process is mispredicted. */
HOOK_INLINE void yield(void)
{
#if defined(__x86_64__)
    long number = SYS_sched_yield;
    __asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11", "memory");
#else
    ll_yield();
#endif
}

__attribute__((hot, flatten)) int hook_sched_yield(void)
{
    struct hook_thread *thread = hook_this_thread;
    const void *caller = __builtin_return_address(0);
    bool cuda = hook_code_holds(&hook_cuda_code, caller);
    if (cuda ? (thread = hook_thread()) != NULL
             : thread && thread->device.call && hook_code_holds(&hook_opencl_code, caller)) {
        if (!hook_device_turn(&thread->device, caller, __builtin_dwarf_cfa()) &&
            !(cuda && cuda_would_spin()))
            yield();
    } else if (!thread || !(osh_backs_off(thread) || mpi_progress_took_yield(thread, caller))) {
        yield();
    }
    return 0;
}
HOOK_EXPORT int sched_yield(void) __attribute__((alias("hook_sched_yield")));
