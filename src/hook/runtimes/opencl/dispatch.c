/* The exported OpenCL functions, and what each does. */
#include "hook/runtimes/opencl/opencl.h"

#include "base/hash.h"
#include "hook/loader/params.h"

static word launch(struct hook_device *device, struct hook_call *call, const word *args)
{
    /* The runtime refuses more dimensions than three, without reading the sizes. */
    const size_t *global = (unsigned)args[2] <= 3 ? (const size_t *)args[4] : NULL;
    uint64_t size = 0;
    for (unsigned i = 0; global && i < (unsigned)args[2]; i++)
        size = ll_hash(size, global[i]);
    hook_device_enter(device, HOOK_LAUNCHES, args[1], size);
    return hook_device_launched(device, hook_pass(call, args));
}

static word act(struct hook_device *device, struct hook_call *call, const word *args)
{
    if (call->role == OPENCL_KERNEL)
        return launch(device, call, args);
    if (call->role == OPENCL_WAIT)
        return hook_device_call(device, HOOK_WAITS, 0, call->real, call->arity, args);
    const struct hook_layout *layout = hook_layout_of(call);
    bool blocks = layout->blocking >= 0 && (unsigned)args[layout->blocking];
    /* An image or a rectangle may be of any size. */
    uint64_t bytes = layout->bytes < 0 ? UINT64_MAX : args[layout->bytes];
    return hook_device_call(device, blocks ? HOOK_COPIES : HOOK_QUEUES_COPY, bytes, call->real,
                            call->arity, args);
}

static word dispatch(struct hook_call *call, const word *args, const struct hook_site *site)
{
    if (!hook_real(call, site->caller))
        return call->role == OPENCL_MAP ? 0 : (word)OPENCL_INVALID_OPERATION;
    struct opencl_thread *thread = opencl_thread();
    /* A layer, or a runtime built on another, comes back here within the program's one call. */
    if (!thread || !hook_device() || hook_this_device->call)
        return hook_pass(call, args);
    opencl_ask_for_turns();
    bool recorded = thread->base.recorder && recorder_enter(thread->base.recorder, site);
    int64_t start = recorded ? recorder_now(thread->base.recorder) : 0;
    hook_this_device->row = call;
    hook_this_device->stack = site->stack;
    word result = act(hook_this_device, call, args);
    if (recorded)
        opencl_record(thread, call, args, result, start);
    return result;
}

enum {
#define CALL(name, ...) INDEX_##name,
#include "hook/runtimes/opencl/calls.def"
#undef CALL
    CALL_COUNT
};

static struct hook_call calls[CALL_COUNT];

#define CALL(name, role, arity, params) HOOK_WRAPPER(name, arity, dispatch, &calls[INDEX_##name])
#include "hook/runtimes/opencl/calls.def"
#undef CALL

static struct hook_call calls[CALL_COUNT] = {
#define CALL(name, role, arity, params) HOOK_ROW(arity, OPENCL_##role, false),
#include "hook/runtimes/opencl/calls.def"
#undef CALL
};

HOOK_FILLER void fill(void){
#define CALL(name, role, arity, params) HOOK_FILL(calls[INDEX_##name], name, params)
#include "hook/runtimes/opencl/calls.def"
#undef CALL
}

LL_THREAD_LOCAL struct opencl_thread *opencl_this_thread;

const struct hook_runtime opencl_runtime = {
    .name = "OpenCL",
    .calls = calls,
    .count = CALL_COUNT,
    .prefixes = {"cl"},
    .fill = fill,
    .libraries = (const char *const[]){"libOpenCL.so*", "libnvidia-opencl.so*", NULL},
    .thread_size = sizeof(struct opencl_thread),
    .on_yield = opencl_on_yield,
};
