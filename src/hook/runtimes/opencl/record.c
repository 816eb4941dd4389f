/* Recording OpenCL calls. A kernel's own times exist only in a queue made for profiling, which
 * would change what the program sees, so a kernel is timed only when it is waited for alone. */
#include "hook/runtimes/opencl/opencl.h"

#include "hook/loader/params.h"
#include "hook/record/usage.h"

#include <errno.h>

/* A shorter wait may have found the kernel long finished. */
#define TELLING_WAIT (10 * LL_US)

static struct profile_call *kernel_entry(struct recorder *recorder, const struct hook_call *call,
                                         word kernel)
{
    static atomic_flag noted = ATOMIC_FLAG_INIT;
    struct profile_call *entry = recorder_find_kernel(recorder, kernel);
    if (entry)
        return entry;
    int saved = errno;
    if (!atomic_flag_test_and_set(&noted))
        ll_usage_note_libraries();
    char name[1024] = "";
    void *ask = hook_find("clGetKernelInfo", call->real);
    if (ask)
        HOOK_CALL(ask, kernel, OPENCL_KERNEL_NAME, sizeof name, (word)name);
    errno = saved;
    return recorder_add_kernel(recorder, kernel, name);
}

static int64_t bytes_of(const struct hook_call *call, const word *args)
{
    int at = (int)hook_layout_of(call)->bytes;
    if (at >= 0)
        return (int64_t)args[at];
    /* An image's region is in pixels, whose size the call does not give. */
    at = hook_param_named(call, "buffer") < 0 ? -1 : hook_param_named(call, "region");
    const size_t *region = at < 0 ? NULL : (const size_t *)args[at];
    return region ? (int64_t)(region[0] * region[1] * region[2]) : 0;
}

void opencl_record(struct opencl_thread *thread, const struct hook_call *call, const word *args,
                   word result, int64_t start)
{
    struct recorder *recorder = thread->base.recorder;
    int blocking = (int)hook_layout_of(call)->blocking;
    bool waits = call->role == OPENCL_WAIT || (blocking >= 0 && (unsigned)args[blocking]);
    struct record record = {.call = call,
                            .class = waits ? PROFILE_BLOCKING : PROFILE_OTHER,
                            .args = args,
                            .on_device = true,
                            .result = call->role == OPENCL_MAP ? !result : result,
                            .start = start,
                            .end = recorder_now(recorder),
                            .dest = -1,
                            .source = -1};
    record.bytes = (int)record.result ? 0 : bytes_of(call, args);
    struct profile_call *alone = NULL;
    if (call->role == OPENCL_KERNEL && !(int)result) {
        struct profile_call *kernel = kernel_entry(recorder, call, args[1]);
        record.kernel = kernel->name;
        alone = kernel->count++ && !thread->busy ? kernel : NULL;
        thread->launched = record.end;
    } else if (call->role == OPENCL_WAIT && thread->alone && record.end - start > TELLING_WAIT) {
        recorder_add_time(thread->alone, record.end - thread->launched, 1);
    }
    thread->alone = alone;
    thread->busy = !waits;
    recorder_leave(recorder, &record);
}
