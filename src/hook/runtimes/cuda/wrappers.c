/* The exported CUDA driver functions and their table, both made from calls.def. */
#include "hook/runtimes/cuda/quick.h"

#define CALL(name, ...) ROW(name, false, __VA_ARGS__)
#define TWIN(name, suffix, ...) ROW(name, false, __VA_ARGS__) ROW(name##suffix, true, __VA_ARGS__)

enum {
#define ROW(name, ...) INDEX_##name,
#include "hook/runtimes/cuda/calls.def"
#undef ROW
    CALL_COUNT
};

static struct hook_call calls[CALL_COUNT];

#define ROW(name, per_thread, family, since, role, arity, params)                                 \
    __attribute__((hot)) static word wrap_##name(HOOK_EACH_##arity(word))                         \
    {                                                                                             \
        struct hook_call *call = &calls[INDEX_##name];                                            \
        word result;                                                                              \
        if (cuda_call_quickly(call, CUDA_##role, arity, HOOK_ARGS(arity), &result))               \
            return result;                                                                        \
        HOOK_DISPATCH(arity, (CUDA_LAUNCHES(CUDA_##role) ? cuda_dispatch_launch : cuda_dispatch), \
                      call);                                                                      \
    }                                                                                             \
    __attribute__((hot)) HOOK_EXPORT_WRAPPER(name, arity)
#include "hook/runtimes/cuda/calls.def"
#undef ROW

static struct hook_call calls[CALL_COUNT] = {
#define ROW(name, per_thread, family, since, role, arity, params) \
    HOOK_ROW(arity, CUDA_##role, false),
#include "hook/runtimes/cuda/calls.def"
#undef ROW
};

HOOK_FILLER void fill(void)
{
#define ROW(name, per_thread, family, since, role, arity, params) \
    HOOK_FILL(calls[INDEX_##name], name, params)
#include "hook/runtimes/cuda/calls.def"
#undef ROW
}

static const struct cuda_entry entries[CALL_COUNT] = {
#define ROW(name, per_thread, family, since, ...) {#family, since, per_thread},
#include "hook/runtimes/cuda/calls.def"
#undef ROW
};

LL_THREAD_LOCAL struct cuda_thread *cuda_this_thread;

const struct hook_runtime cuda_runtime = {
    .name = "CUDA",
    .calls = calls,
    .count = CALL_COUNT,
    .prefixes = {"cu"},
    .fill = fill,
    .libraries =
        (const char *const[]){"libcuda.so*", "libcudart*", "libcublas*", "libcudnn*", "libcufft*",
                              "libcurand*", "libcusolver*", "libcusparse*", "libnccl*", NULL},
    .thread_size = sizeof(struct cuda_thread),
    .on_yield = cuda_on_yield,
};

const struct cuda_entry *cuda_entry_of(const struct hook_call *call)
{
    return &entries[call - calls];
}
