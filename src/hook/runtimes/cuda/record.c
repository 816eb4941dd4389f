/* Recording CUDA calls. */
#include "hook/runtimes/cuda/quick.h"

#include "hook/record/usage.h"

#include <errno.h>

static void note_libraries(void)
{
    static _Atomic bool noted;
    if (!noted && !atomic_exchange(&noted, true))
        ll_usage_note_libraries();
}

/* The runtime passes either a CUfunction or a CUkernel. */
static const char *name_of(const struct cuda_driver *driver, word kernel)
{
    const char *name = NULL;
    if (HOOK_CALL(driver->function_name, (word)&name, kernel))
        HOOK_CALL(driver->kernel_name, (word)&name, kernel);
    return name;
}

/* Returns the kernel's name. */
static const char *count_launch(struct recorder *recorder, const struct hook_call *call,
                                word kernel, bool runs)
{
    struct profile_call *entry = recorder_find_kernel(recorder, kernel);
    if (!entry)
        entry = recorder_add_kernel(
            recorder, kernel,
            call->role == CUDA_LAUNCH_GRAPH ? "(graph)" : name_of(cuda_driver(call), kernel));
    entry->count += runs;
    return entry->name;
}

static enum profile_class class_of(enum cuda_role role)
{
    if (role == CUDA_QUERY)
        return PROFILE_POLL;
    return CUDA_LAUNCHES(role) || role == CUDA_COPY_TO_DEVICE ? PROFILE_OTHER : PROFILE_BLOCKING;
}

word cuda_recorded(struct cuda_thread *thread, struct hook_call *call, const word *args,
                   const struct hook_site *site)
{
    struct recorder *recorder = thread->base.recorder;
    int saved = errno;
    const struct cuda_driver *driver = cuda_driver(call);
    note_libraries();
    struct cuda_launch launch;
    bool launches = cuda_read_launch(call->role, args, &launch);
    struct profile_call *kernel = launches ? recorder_find_kernel(recorder, launch.kernel) : NULL;
    bool runs = launches && !cuda_is_capturing(call, launch.stream);
    bool sampling =
        kernel && runs &&
        cuda_sample_start(call, &thread->sample, kernel, launch.stream, recorder_now(recorder));
    errno = saved;

    struct record record = {.call = call,
                            .class = class_of(call->role),
                            .args = args,
                            .on_device = true,
                            .dest = -1,
                            .source = -1,
                            .start = recorder_now(recorder)};
    record.result = cuda_act(thread, call, args, site);
    record.end = recorder_now(recorder);
    saved = errno;
    if (sampling)
        cuda_sample_stop(thread, launch.stream, &record);
    else
        cuda_sample_collect(driver, thread, record.end);
    if (launches && !(int)record.result)
        record.kernel = count_launch(recorder, call, launch.kernel, runs);
    bool copies = CUDA_COPIES(call->role);
    record.bytes = copies && !(int)record.result ? (int64_t)cuda_copy_bytes(call->role, args) : 0;
    record.empty = (int)record.result == DRIVER_NOT_READY;
    errno = saved;
    recorder_leave(recorder, &record);
    return record.result;
}
