/* Turns from NVIDIA's OpenCL runtime. It has no flag that makes it yield, but its waiting loop
 * reads the clock every 200 ns, so Lull stands in for that one import of that one library.
 *
 * Queueing a transfer without blocking and polling its event is no substitute. With ordinary memory
 * that takes 150 us longer (7% of a 2 ms cycle), and a failed event gives another error code. */
#include "hook/runtimes/opencl/opencl.h"

#include "base/imports.h"

#include <errno.h>
#include <string.h>

static int clock_with_turn(clockid_t clock, struct timespec *time)
{
    struct hook_thread *thread = hook_this_thread;
    if (thread && hook_device_blocks(&thread->device))
        hook_device_turn(&thread->device, __builtin_return_address(0), __builtin_dwarf_cfa());
    return clock_gettime(clock, time);
}

static void redirect(const struct ll_import *import, void *changes)
{
    if (import->kind != LL_IMPORT_DATA && !strcmp(import->name, "clock_gettime"))
        ll_import_point(changes, import, (void *)clock_with_turn);
}

/* The loader has opened every runtime by the time that the program has a queue. */
void opencl_ask_for_turns(void)
{
    static _Atomic bool asked;
    if (asked || hook_mode() == LL_MODE_OFF || atomic_exchange(&asked, true))
        return;
    int saved = errno;
    hook_code_find(&hook_opencl_code, "libnvidia-opencl.so");
    struct ll_import_changes changes = {0};
    if (hook_opencl_code.size)
        ll_imports_each((void *)hook_opencl_code.start, redirect, &changes);
    ll_import_changes_end(&changes);
    errno = saved;
}
