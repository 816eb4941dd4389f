/* What every hooked call has in common.
 *
 * All hooked functions but a few of OpenSHMEM's take and return integers and pointers only. On the
 * supported targets each such argument fills one register or stack slot, so a wrapper can carry
 * them as plain words. That is how one build serves every MPI ABI and every CUDA version without
 * any of their headers. */
#ifndef LULL_HOOK_LOADER_CALL_H
#define LULL_HOOK_LOADER_CALL_H

#include "engine/job/self.h"

#if !defined(__x86_64__) && !(defined(__aarch64__) && defined(__AARCH64EL__))
#error "The hooks know the calling conventions of x86-64 and little-endian AArch64 only"
#endif

#define HOOK_EXPORT __attribute__((visibility("default")))
#define HOOK_INLINE static inline __attribute__((always_inline))

/* An argument narrower than a word has rubbish in its upper half: cast before use. */
typedef uintptr_t word;
enum { HOOK_MAX_ARGS = 14 };

/* Positions in a call's arguments, or -1: see hook_layout_of(). Threads may find them at once. */
struct hook_layout {
    _Atomic int8_t dest, source, comm, window, count, long_count, bytes, blocking;
};

struct hook_call {
    const char *name;
    void *wrapper;
    uint8_t arity;
    uint8_t role;    /* the runtime's own enum */
    bool unexported; /* reached through imports.h and dlsym only */
    _Atomic bool has_layout;
    uint16_t id; /* among the calls of all runtimes; 0 until it is filled */
    /* "Xname Xname ...": a letter for each parameter's kind (see params.h), then its name. */
    const char *params;
    void *_Atomic real;
    struct hook_layout layout;
};

/* A row's `name`, `wrapper`, `params` and `id` are set by hook_fill(), which looking a row up and
 * resolving it both call. As initialisers they would have the loader rewrite 100 KiB in every
 * process. */
#define HOOK_ROW(arity_, role_, unexported_)                            \
    {                                                                   \
        .arity = (arity_), .role = (role_), .unexported = (unexported_) \
    }
#define HOOK_FILL(row, symbol, params_)                                        \
    __atomic_store_n(&(row).name, #symbol, __ATOMIC_RELAXED);                  \
    __atomic_store_n(&(row).wrapper, (void *)wrap_##symbol, __ATOMIC_RELAXED); \
    __atomic_store_n(&(row).params, params_, __ATOMIC_RELAXED);
/* For a function of HOOK_FILLs. Threads may run it at once, and sanitizers' own start-up may. */
#define HOOK_FILLER __attribute__((no_sanitize("address", "thread"))) static

/* The row of any runtime's that has this name, or NULL. */
struct hook_call *hook_call_named(const char *name);
void hook_fill(const struct hook_call *call);

/* Where the program called from. */
struct hook_site {
    const void *caller;
    const word *stack;
};

/* The definition of `name` that `caller` would have reached without Lull, or NULL. Its library is
 * pinned in memory. Keeps errno. */
void *hook_find(const char *name, const void *caller);

/* `name` in the library that holds `address`, or in those that it needs; never a wrapper. */
void *hook_find_beside(const void *address, const char *name);

/* `name` as the program itself sees it. */
void *hook_find_global(const char *name);

/* dlsym itself. */
void *hook_real_dlsym(void *handle, const char *name);

__attribute__((noinline)) void *hook_resolve(struct hook_call *call, const void *caller);

static inline void *hook_real(struct hook_call *call, const void *caller)
{
    void *real = atomic_load_explicit(&call->real, memory_order_acquire);
    return real ? real : hook_resolve(call, caller);
}

/* Callees ignore surplus arguments, so three shapes cover every arity. */
typedef word (*hook_seven_fn)(word, word, word, word, word, word, word);
typedef word (*hook_short_fn)(word, word, word, word, word, word);
typedef word (*hook_long_fn)(word, word, word, word, word, word, word, word, word, word, word, word,
                             word, word);

HOOK_INLINE word hook_invoke(void *function, int arity, const word *a)
{
    if (arity <= 6)
        return ((hook_short_fn)function)(a[0], a[1], a[2], a[3], a[4], a[5]);
    if (arity == 7)
        return ((hook_seven_fn)function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
    return ((hook_long_fn)function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9],
                                    a[10], a[11], a[12], a[13]);
}

static inline word hook_pass(const struct hook_call *call, const word *args)
{
    return hook_invoke(call->real, call->arity, args);
}

static inline int hook_status_of(void *function, const word args[6])
{
    return (int)hook_invoke(function, 6, args);
}

/* Calls a function that returns an int status, with up to six arguments. */
#define HOOK_CALL(function, ...) hook_status_of(function, (const word[6]){__VA_ARGS__})

static inline enum ll_mode hook_mode(void)
{
    return (enum ll_mode)ll_setting(LL_SET_WAIT);
}

/* The exported sched_yield, under a name that no other library can take. */
int hook_sched_yield(void);

// clang-format off
#define HOOK_EACH_1(t) t a0
#define HOOK_EACH_2(t) HOOK_EACH_1(t), t a1
#define HOOK_EACH_3(t) HOOK_EACH_2(t), t a2
#define HOOK_EACH_4(t) HOOK_EACH_3(t), t a3
#define HOOK_EACH_5(t) HOOK_EACH_4(t), t a4
#define HOOK_EACH_6(t) HOOK_EACH_5(t), t a5
#define HOOK_EACH_7(t) HOOK_EACH_6(t), t a6
#define HOOK_EACH_8(t) HOOK_EACH_7(t), t a7
#define HOOK_EACH_9(t) HOOK_EACH_8(t), t a8
#define HOOK_EACH_10(t) HOOK_EACH_9(t), t a9
#define HOOK_EACH_11(t) HOOK_EACH_10(t), t a10
#define HOOK_EACH_12(t) HOOK_EACH_11(t), t a11
#define HOOK_EACH_13(t) HOOK_EACH_12(t), t a12
#define HOOK_EACH_14(t) HOOK_EACH_13(t), t a13
/* A call without parameters ignores whatever the first register holds. */
#define HOOK_EACH_0(t) t a0
// clang-format on

#define HOOK_ARGS(arity) ((const word[(arity) <= 7 ? 7 : HOOK_MAX_ARGS]){HOOK_EACH_##arity()})

/* Within a wrapper: returns dispatch(call, args, site). */
#define HOOK_DISPATCH(arity, dispatch, call)                                                \
    do {                                                                                    \
        const struct hook_site site = {__builtin_return_address(0), __builtin_dwarf_cfa()}; \
        return dispatch(call, HOOK_ARGS(arity), &site);                                     \
    } while (0)

/* Tables point at the local name, as the exported one may resolve to another library. */
#define HOOK_EXPORT_WRAPPER(symbol, arity) \
    HOOK_EXPORT word symbol(HOOK_EACH_##arity(word)) __attribute__((alias("wrap_" #symbol)));

/* Defines wrap_SYMBOL and exports it. */
#define HOOK_WRAPPER(symbol, arity, dispatch, call)    \
    static word wrap_##symbol(HOOK_EACH_##arity(word)) \
    {                                                  \
        HOOK_DISPATCH(arity, dispatch, call);          \
    }                                                  \
    HOOK_EXPORT_WRAPPER(symbol, arity)

#endif
