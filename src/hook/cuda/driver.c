/* The driver's entry points: those that Lull calls, and those that it hands to the program. */
#include "hook/cuda/cuda.h"

#include "hook/once.h"

#include <string.h>

static struct cuda_driver driver;

static bool load(const void *inside)
{
    const struct {
        void **function;
        const char *name;
    } needed[] = {
        {&driver.stream_query, "cuStreamQuery"},
        {&driver.stream_is_capturing, "cuStreamIsCapturing"},
        {&driver.event_query, "cuEventQuery"},
        {&driver.event_create, "cuEventCreate"},
        {&driver.event_record, "cuEventRecord"},
        {&driver.event_synchronize, "cuEventSynchronize"},
        {&driver.pointer_attributes, "cuPointerGetAttributes"},
        {&driver.context_current, "cuCtxGetCurrent"},
        {&driver.event_destroy, "cuEventDestroy_v2"},
    };
    for (size_t i = 0; i < LL_COUNT(needed); i++) {
        *needed[i].function = hook_find_beside(inside, needed[i].name);
        if (!*needed[i].function)
            *needed[i].function = hook_find(needed[i].name, NULL);
        if (!*needed[i].function)
            return false;
    }
    driver.context_record_event = hook_find_beside(driver.event_create, "cuCtxRecordEvent");
    driver.event_elapsed = hook_find_beside(driver.event_create, "cuEventElapsedTime");
    driver.function_name = hook_find_beside(driver.event_create, "cuFuncGetName");
    driver.kernel_name = hook_find_beside(driver.event_create, "cuKernelGetName");
    return true;
}

const struct cuda_driver *cuda_driver(const struct hook_call *call)
{
    static struct hook_once once;
    return hook_load_once(&once, load, call->real) ? &driver : NULL;
}

word cuda_stream_of(const struct hook_call *call, word given)
{
    if (given)
        return given;
    return cuda_entry_of(call)->per_thread ? DRIVER_STREAM_PER_THREAD : DRIVER_STREAM_LEGACY;
}

/* The row that the driver means by this request: the newest signature that is not too new. */
static struct hook_call *row_for(const char *name, int version, bool per_thread)
{
    enum { FIRST_PER_THREAD_VERSION = 7000 };
    struct hook_call *best = NULL;
    for (size_t i = 0; i < hook_cuda_table.count; i++) {
        struct hook_call *call = &hook_cuda_table.calls[i];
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
