/* The OpenSHMEM wrappers and their tables, made from calls.def. Libraries differ in which of these
 * calls they have, so only shmem_init is exported (see imports.h). */
#include "hook/runtimes/shmem/shmem.h"

#include "hook/loader/imports.h"

#include <stddef.h>

enum {
#define CALL(name, ...) INDEX_##name,
#define REAL CALL
#include "hook/runtimes/shmem/calls.def"
#undef CALL
#undef REAL
    CALL_COUNT
};

static struct hook_call calls[CALL_COUNT];

/* Keeps a shortcut free of taken branches. */
#define LIKELY(condition) __builtin_expect(condition, 1)

HOOK_INLINE bool is_open(void)
{
    return atomic_load_explicit(&osh_gate.open, memory_order_relaxed);
}

/* Whether a call that does not block needs nothing done after it, so that its wrapper can jump to
 * the library without a frame. A PE that falls asleep during the call is not rung, but its first
 * sleep is a short one. */
HOOK_INLINE bool takes_shortcut(enum osh_role role, int pe)
{
    if (role == OSH_WRITE) {
        const _Atomic uint32_t *watchers =
            atomic_load_explicit(&osh_gate.watchers, memory_order_relaxed);
        return !(atomic_load_explicit(watchers, memory_order_relaxed) & ll_doorbell_bit(pe));
    }
    if (role == OSH_READ)
        return is_open();
    struct osh_thread *thread = osh_this_thread;
    if (!thread || !thread->polls_to_skip || thread->base.recorder)
        return false;
    thread->polls_to_skip--;
    thread->stalled = 0;
    return true;
}

#define MAY_SKIP(role) ((role) == OSH_READ || (role) == OSH_WRITE || (role) == OSH_POLL)
#define LAST(arity) ((int)HOOK_ARGS(arity)[(arity) ? (arity)-1 : 0])

#define CALL(name, role, size, arity, params)                                                  \
    __attribute__((noinline)) static word long_##name(HOOK_EACH_##arity(word))                 \
    {                                                                                          \
        HOOK_DISPATCH(arity, osh_dispatch, &calls[INDEX_##name]);                              \
    }                                                                                          \
    static word wrap_##name(HOOK_EACH_##arity(word))                                           \
    {                                                                                          \
        if (MAY_SKIP(OSH_##role) && LIKELY(takes_shortcut(OSH_##role, LAST(arity))))           \
            return ((word(*)(HOOK_EACH_##arity(word)))calls[INDEX_##name].real)(               \
                HOOK_EACH_##arity());                                                          \
        if (OSH_##role == OSH_QUIET && is_open() && osh_this_thread && !osh_this_thread->call) \
            return osh_quiet(osh_this_thread, &calls[INDEX_##name], a0);                       \
        return long_##name(HOOK_EACH_##arity());                                               \
    }

/* Floating-point arguments travel apart from words, so their place among those does not matter.
 * A call that takes no value ignores the one that it is given. */
#define REAL(name, role, type, result_type, arity, params)                             \
    static result_type wrap_##name(HOOK_EACH_##arity(word), type value)                \
    {                                                                                  \
        result_type (*real)(HOOK_EACH_##arity(word), type) = calls[INDEX_##name].real; \
        if (LIKELY(takes_shortcut(OSH_##role, LAST(arity))))                           \
            return real(HOOK_EACH_##arity(), value);                                   \
        const struct hook_site site = {.stack = __builtin_dwarf_cfa()};                \
        struct osh_call call = {                                                       \
            .row = &calls[INDEX_##name], .args = HOOK_ARGS(arity), .site = &site};     \
        osh_begin(&call);                                                              \
        result_type result = real(HOOK_EACH_##arity(), value);                         \
        osh_end(&call, 0);                                                             \
        return result;                                                                 \
    }
#include "hook/runtimes/shmem/calls.def"
#undef CALL
#undef REAL

HOOK_EXPORT_WRAPPER(shmem_init, 0)

static struct hook_call calls[CALL_COUNT] = {
#define CALL(name, role, size, arity, params) \
    HOOK_ROW(arity, OSH_##role, INDEX_##name != INDEX_shmem_init),
#define REAL(name, role, type, result_type, arity, params) CALL(name, role, 0, arity, params)
#include "hook/runtimes/shmem/calls.def"
#undef CALL
};

HOOK_FILLER void fill(void){
#define CALL(name, role, size, arity, params) HOOK_FILL(calls[INDEX_##name], name, params)
#include "hook/runtimes/shmem/calls.def"
#undef CALL
#undef REAL
}

LL_THREAD_LOCAL struct osh_thread *osh_this_thread;

const struct hook_runtime osh_runtime = {
    .name = "OpenSHMEM",
    .calls = calls,
    .count = CALL_COUNT,
    .prefixes = {"shmem_", "start_pes"},
    .fill = fill,
    .libraries = (const char *const[]){"liboshmem.so*", "libsma.so*", NULL},
    .thread_size = sizeof(struct osh_thread),
    .on_yield = osh_on_yield,
    .on_network_turn = osh_on_network_turn,
    .returns_no_status = true,
};

size_t osh_element_size(const struct hook_call *row)
{
    static const uint8_t sizes[CALL_COUNT] = {
#define CALL(name, role, size, ...) size,
#define REAL(name, role, type, ...) sizeof(type),
#include "hook/runtimes/shmem/calls.def"
    };
    return sizes[row - calls];
}

/* For programs that start the library by another call than shmem_init. The loader has resolved
 * the weak reference, so other programs pay nothing. */
__attribute__((weak, visibility("default"))) int shmem_my_pe(void);
__attribute__((constructor)) static void hook_linked_library(void)
{
    if (shmem_my_pe)
        hook_redirect_imports(&osh_runtime, (void *)shmem_my_pe);
}
