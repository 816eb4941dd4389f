/* The exported OpenCL functions, and what each does. */
#include "hook/opencl/opencl.h"

#include "core/hash.h"
#include "hook/params.h"

static word submit(struct hook_thread *thread, struct hook_call *call, const word *args)
{
    word result = hook_pass(call, args);
    uint64_t identity = call->role, size = 0;
    if (call->role == OPENCL_KERNEL) {
        const size_t *global = (const size_t *)args[4];
        identity = args[1];
        for (unsigned i = 0; !(int)result && global && i < (unsigned)args[2]; i++)
            size = ll_hash(size, global[i]);
    } else {
        int bytes = (int)hook_layout_of(call)->bytes;
        size = bytes < 0 ? 0 : args[bytes];
    }
    hook_work_add(&thread->opencl_work, identity, size);
    return result;
}

static word transfer(struct hook_thread *thread, struct hook_call *call, const word *args)
{
    if (!(unsigned)args[hook_layout_of(call)->blocking])
        return submit(thread, call, args);
    int list = call->arity - (call->role == OPENCL_MAP ? 4 : 3);
    struct opencl_target target = {args[0], (const word *)args[list + 1], (unsigned)args[list]};
    /* A blocking write may return as soon as the runtime has taken a copy of the data. */
    return opencl_wait(thread, target,
                       call->role == OPENCL_WRITE ? HOOK_MAY_BLOCK : HOOK_THEN_COPIES, call, args);
}

static word act(struct hook_thread *thread, struct hook_call *call, const word *args)
{
    switch (call->role) {
    case OPENCL_FINISH:
        return opencl_wait(thread, (struct opencl_target){args[0], NULL, 0}, HOOK_SYNCHRONISES,
                           call, args);
    case OPENCL_WAIT:
        return opencl_wait(thread, (struct opencl_target){0, (const word *)args[1], args[0]},
                           HOOK_SYNCHRONISES, call, args);
    case OPENCL_KERNEL:
    case OPENCL_SUBMIT:
        return submit(thread, call, args);
    default:
        return transfer(thread, call, args);
    }
}

static word dispatch(struct hook_call *call, const word *args, const struct hook_site *site)
{
    if (!hook_real(call, site->caller))
        return call->role == OPENCL_MAP ? 0 : (word)OPENCL_INVALID_OPERATION;
    struct hook_thread *thread = hook_thread();
    /* A layer, or a runtime built on another, comes back here within the program's one call. */
    if (!thread || thread->in_opencl)
        return hook_pass(call, args);
    ll_self_uses(LL_API_OPENCL);
    thread->in_opencl = true;
    bool recorded = thread->recorder && recorder_enter(thread->recorder, site);
    int64_t start = recorded ? recorder_now(thread->recorder) : 0;
    word result = act(thread, call, args);
    if (recorded)
        opencl_record(thread, call, args, result, start);
    thread->in_opencl = false;
    return result;
}

enum {
#define CALL(name, ...) INDEX_##name,
#include "hook/opencl/calls.def"
#undef CALL
    CALL_COUNT
};

static struct hook_call calls[CALL_COUNT];

#define CALL(name, role, arity, params) HOOK_WRAPPER(name, arity, dispatch, &calls[INDEX_##name])
#include "hook/opencl/calls.def"
#undef CALL

static struct hook_call calls[CALL_COUNT] = {
#define CALL(name, role, arity, params) HOOK_ROW(name, arity, OPENCL_##role, false, params),
#include "hook/opencl/calls.def"
#undef CALL
};

const struct hook_table hook_opencl_table = {"cl", calls, CALL_COUNT, .sorted = false};
