/* Turns from NVIDIA's OpenCL runtime. It has no flag that makes it yield, but its waiting loop
 * reads the clock every 200 ns, so Lull stands in for that one import of that one library.
 *
 * Queueing a transfer without blocking and polling its event is no substitute. With ordinary memory
 * that takes 150 us longer (7% of a 2 ms cycle), and a failed event gives another error code. */
#include "hook/runtimes/opencl/opencl.h"

#include "base/imports.h"
#include "hook/loader/start.h"

#include <errno.h>

HOOK_WARM static struct ll_code code;

static int clock_with_turn(clockid_t clock, struct timespec *time)
{
    struct hook_device *device = hook_this_device;
    if (device && hook_device_blocks(device))
        hook_device_turn(device, __builtin_return_address(0), __builtin_dwarf_cfa(), true);
    return clock_gettime(clock, time);
}

__attribute__((hot)) enum hook_yield opencl_on_yield(const void *caller, const void *stack)
{
    struct hook_device *device = hook_this_device;
    if (!ll_code_holds(&code, caller) || !device || !device->call)
        return HOOK_NOT_MINE;
    return hook_device_turn(device, caller, stack, true) ? HOOK_PAUSED : HOOK_YIELD;
}

/* The loader has opened every runtime by the time that the program has a queue. */
void opencl_ask_for_turns(void)
{
    static _Atomic bool asked;
    if (asked || hook_mode() == LL_MODE_OFF || atomic_exchange(&asked, true))
        return;
    int saved = errno;
    ll_code_set(&code, ll_code_of("libnvidia-opencl.so"));
    if (code.size)
        ll_import_redirect((void *)code.start, "clock_gettime", (void *)clock_with_turn);
    errno = saved;
}
