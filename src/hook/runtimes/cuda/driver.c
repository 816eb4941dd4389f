/* The driver's entry points: those that Lull calls, and those that it hands to the program. */
#include "hook/runtimes/cuda/cuda.h"

#include "base/sleep.h"
#include "hook/loader/start.h"

#include <string.h>

HOOK_WARM struct ll_code cuda_code;

static word missing(void)
{
    return DRIVER_NOT_INITIALIZED;
}

static void load(struct cuda_driver *driver, const void *inside)
{
    const struct {
        void **function;
        const char *name;
    } wanted[] = {
        {&driver->context_current, "cuCtxGetCurrent"},
        {&driver->context_device, "cuCtxGetDevice"},
        {&driver->context_push, "cuCtxPushCurrent_v2"},
        {&driver->context_pop, "cuCtxPopCurrent_v2"},
        {&driver->context_flags, "cuCtxGetFlags"},
        {&driver->context_set_flags, "cuCtxSetFlags"},
        {&driver->primary_state, "cuDevicePrimaryCtxGetState"},
        {&driver->primary_set_flags, "cuDevicePrimaryCtxSetFlags_v2"},
        {&driver->event_create, "cuEventCreate"},
        {&driver->event_record, "cuEventRecord"},
        {&driver->event_elapsed, "cuEventElapsedTime"},
        {&driver->event_destroy, "cuEventDestroy_v2"},
        {&driver->stream_is_capturing, "cuStreamIsCapturing"},
        {&driver->exchange_capture_mode, "cuThreadExchangeStreamCaptureMode"},
        {&driver->function_name, "cuFuncGetName"},
        {&driver->kernel_name, "cuKernelGetName"},
    };
    /* `inside` may be another tool that stands in for a few of the calls. */
    if (!hook_find_beside(inside, wanted[0].name))
        inside = hook_find(wanted[0].name, NULL);
    for (size_t i = 0; i < LL_COUNT(wanted); i++) {
        void *found = hook_find_beside(inside, wanted[i].name);
        *wanted[i].function = found ? found : (void *)missing;
    }
    ll_code_set(&cuda_code, ll_code_of("libcuda.so"));
}

/* Threads that arrive together each load a copy: a lock could deadlock with the dynamic loader's.
 */
const struct cuda_driver *cuda_driver(const struct hook_call *call)
{
    static const struct cuda_driver *_Atomic loaded;
    if (!loaded) {
        static struct cuda_driver first;
        static atomic_flag taken = ATOMIC_FLAG_INIT;
        struct cuda_driver copy;
        load(&copy, call->real);
        if (!atomic_flag_test_and_set(&taken)) {
            first = copy;
            loaded = &first;
        }
        while (!loaded)
            ll_yield();
    }
    return loaded;
}

/* The row that the driver means by this request: the newest signature that is not too new. */
static struct hook_call *row_for(const char *name, int version, bool per_thread)
{
    enum { FIRST_PER_THREAD_VERSION = 7000 };
    struct hook_call *best = NULL;
    for (size_t i = 0; i < cuda_runtime.count; i++) {
        struct hook_call *call = &cuda_runtime.calls[i];
        const struct cuda_entry *entry = cuda_entry_of(call);
        bool wanted = !entry->per_thread || (per_thread && version >= FIRST_PER_THREAD_VERSION);
        if (wanted && entry->since <= version && !strcmp(entry->family, name))
            best = call; /* The table lists newer and per-thread rows later. */
    }
    return best;
}

word cuda_look_up(struct hook_call *call, const word *args)
{
    word result = hook_pass(call, args);
    const char *name = (const char *)args[0];
    void **found = (void **)args[1];
    int version = (int)args[2];
    if ((int)result || !name || !found || !*found)
        return result;
    struct hook_call *row = row_for(name, version, args[3] & DRIVER_LOOK_UP_PER_THREAD);
    if (!row || *found == row->wrapper)
        return result;
    if (version > DRIVER_NEWEST_KNOWN) {
        /* A later release may have given this name another signature. */
        void *known = NULL;
        HOOK_CALL(call->real, args[0], (word)&known, DRIVER_NEWEST_KNOWN, args[3]);
        if (known != *found)
            return result;
    }
    void *unset = NULL;
    atomic_compare_exchange_strong(&row->real, &unset, *found);
    *found = row->wrapper;
    return result;
}
