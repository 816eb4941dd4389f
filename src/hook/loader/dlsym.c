/* The dlsym wrapper. It reaches programs that open their runtime themselves, as nvcc's static
 * runtime does, and it hides the wrappers from programs that only ask whether a runtime is there.
 */
#include "hook/loader/runtime.h"

#include "base/clock.h"
#include "base/imports.h"

#include <dlfcn.h>

typedef void *(*dlsym_fn)(void *, const char *);

static dlsym_fn real_dlsym(void)
{
    /* dlsym moved from libdl to libc in 2.34; the older names are x86-64's and AArch64's. */
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
    static _Atomic dlsym_fn real;
    for (size_t i = 0; !real && i < LL_COUNT(versions); i++)
        real = (dlsym_fn)dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    return real;
}

void *hook_real_dlsym(void *handle, const char *name)
{
    /* Volatile, so that this is no tail call: RTLD_NEXT must count from this library. */
    void *volatile found = real_dlsym()(handle, name);
    return found;
}

static void *dlsym_of_hooked_name(void *handle, const char *name)
{
    struct hook_call *call = hook_call_named(name);
    void *found = hook_real_dlsym(handle, name);
    if (!found)
        return NULL;
    if (found != call->wrapper) /* A second library of the same kind is left alone. */
        return hook_real(call, found) == found ? call->wrapper : found;

    /* The global scope: answer as if the wrapper were not in it, dlerror included. */
    const void *caller = __builtin_return_address(0);
    bool visible = (handle == RTLD_DEFAULT && hook_find_beside(caller, name)) ||
                   hook_real_dlsym(RTLD_NEXT, name);
    return visible ? found : NULL;
}

static void *dlsym_before_wrapper(void *handle, const char *name)
{
    /* A tool that is preloaded ahead of Lull may have the name, unless the program itself has. */
    void *found = hook_real_dlsym(RTLD_DEFAULT, name);
    const char *object = found ? ll_object_at(found) : NULL;
    return object && *object && found != hook_call_named(name)->wrapper
               ? found
               : hook_real_dlsym(handle, name);
}

/* Returns the function that is to answer. The stub below jumps to it with the caller's return
 * address in place, because RTLD_NEXT and RTLD_DEFAULT mean "as seen from the caller". */
__attribute__((used)) dlsym_fn hook_route_dlsym(void *handle, const char *name, const void *caller);
dlsym_fn hook_route_dlsym(void *handle, const char *name, const void *caller)
{
    for (const struct hook_runtime *const *runtime = hook_runtimes; *runtime; runtime++)
        if ((*runtime)->on_lookup)
            (*runtime)->on_lookup();
    if (!name || !hook_call_named(name))
        return real_dlsym();
    if (handle != RTLD_NEXT)
        return dlsym_of_hooked_name;
    /* For the program, next is the wrapper, even where nothing follows that. */
    const char *object = ll_object_at(caller);
    return object && !*object && !hook_real_dlsym(RTLD_NEXT, name) ? dlsym_before_wrapper
                                                                   : real_dlsym();
}

#if defined(__x86_64__)
#define DLSYM_STUB                                                        \
    "endbr64\n mov (%rsp), %rdx\n push %rdi\n .cfi_adjust_cfa_offset 8\n" \
    "push %rsi\n .cfi_adjust_cfa_offset 8\n"                              \
    "sub $8, %rsp\n .cfi_adjust_cfa_offset 8\n"                           \
    "call hook_route_dlsym\n"                                             \
    "add $8, %rsp\n .cfi_adjust_cfa_offset -8\n"                          \
    "pop %rsi\n .cfi_adjust_cfa_offset -8\n"                              \
    "pop %rdi\n .cfi_adjust_cfa_offset -8\n jmp *%rax\n"
#else
#define DLSYM_STUB                                                             \
    "hint 34\n stp x29, x30, [sp, -32]!\n .cfi_adjust_cfa_offset 32\n"         \
    ".cfi_rel_offset x30, 8\n stp x0, x1, [sp, 16]\n"                          \
    "mov x2, x30\n bl hook_route_dlsym\n mov x16, x0\n ldp x0, x1, [sp, 16]\n" \
    "ldp x29, x30, [sp], 32\n .cfi_adjust_cfa_offset -32\n .cfi_restore x30\n" \
    "br x16\n"
#endif

__asm__(".pushsection .text\n .balign 16\n .globl dlsym\n .type dlsym, %function\n"
        "dlsym:\n .cfi_startproc\n" DLSYM_STUB ".cfi_endproc\n"
        ".size dlsym, . - dlsym\n .popsection");
