/* The list of runtimes, and the functions that they call from their own waiting loops. Standing in
 * for those is how Lull gets a turn inside a blocking call. */
#include "hook/loader/runtime.h"

#include "base/system_call.h"
#include "hook/loader/start.h"

#include <sched.h>

#ifndef HOOK_RUNTIME_LIST /* The tests have a list of their own. */
#define HOOK_RUNTIME_LIST "hook/runtimes/list.def"
#endif

#define RUNTIME(name) extern const struct hook_runtime name##_runtime;
#include HOOK_RUNTIME_LIST
#undef RUNTIME

const struct hook_runtime *const hook_runtimes[] = {
#define RUNTIME(name) &name##_runtime,
#include HOOK_RUNTIME_LIST
#undef RUNTIME
    NULL};

/* Here and below the list is spelt out, so that the linker can inline each runtime's test. */
HOOK_EXPORT unsigned ucp_worker_progress(void *worker);
unsigned ucp_worker_progress(void *worker)
{
    HOOK_WARM static struct hook_call row = {.name = "ucp_worker_progress"};
    unsigned (*real)(void *) = (unsigned (*)(void *))hook_real(&row, __builtin_return_address(0));
    unsigned events = real ? real(worker) : 0;
#define RUNTIME(name)                                                             \
    if (name##_runtime.on_network_turn && name##_runtime.on_network_turn(events)) \
        return events;
#include HOOK_RUNTIME_LIST
#undef RUNTIME
    return events;
}

LL_THREAD_LOCAL unsigned hook_plain_yields;
LL_THREAD_LOCAL struct hook_own_yields hook_own_yields;

/* It goes straight to the kernel: an allocator may yield at a moment when dlsym is not safe, and
 * every jump and return after a switch of process is mispredicted. */
__attribute__((hot, flatten)) int hook_sched_yield(void)
{
    enum hook_yield answer = hook_plain_yields ? HOOK_YIELD : HOOK_NOT_MINE;
    hook_plain_yields -= answer == HOOK_YIELD;
    if (answer == HOOK_NOT_MINE && hook_own_yields.left &&
        hook_own_yields.caller == __builtin_return_address(0)) {
        hook_own_yields.left--;
        answer = HOOK_YIELD;
    }
#define RUNTIME(name)                                       \
    if (answer == HOOK_NOT_MINE && name##_runtime.on_yield) \
        answer = name##_runtime.on_yield(__builtin_return_address(0), __builtin_dwarf_cfa());
#include HOOK_RUNTIME_LIST
#undef RUNTIME
    if (answer != HOOK_PAUSED)
        ll_system_call(SYS_sched_yield, 0, 0);
    return 0;
}
HOOK_EXPORT int sched_yield(void) __attribute__((alias("hook_sched_yield")));
