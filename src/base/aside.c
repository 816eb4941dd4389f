/* Running Lull's rarer chores on a stack of its own: see aside.h. */
#include "base/aside.h"

#include "base/clock.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>

/* Only the pages that are used take memory. The guard is a page on every processor. */
enum { STACK_BYTES = 256 << 10, GUARD_BYTES = 64 << 10, SPARE_STACKS = 8 };

static char *_Atomic spare[SPARE_STACKS];
static LL_THREAD_LOCAL bool is_aside;

/* Calls chore(context) with the stack pointer at `top`. Debuggers unwind by the frame pointer. */
__attribute__((visibility("hidden"))) void ll_call_on_stack(void *context, void (*chore)(void *),
                                                            char *top);
#if defined(__x86_64__)
#define CALL_ON_STACK                                                \
    "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n"   \
    "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n mov %rdx, %rsp\n" \
    "call *%rsi\n leave\n .cfi_def_cfa %rsp, 8\n ret\n"
#elif defined(__aarch64__)
#define CALL_ON_STACK                                                 \
    "stp x29, x30, [sp, -16]!\n .cfi_def_cfa_offset 16\n"             \
    ".cfi_offset x29, -16\n .cfi_offset x30, -8\n"                    \
    "mov x29, sp\n .cfi_def_cfa_register x29\n mov sp, x2\n blr x1\n" \
    "mov sp, x29\n ldp x29, x30, [sp], 16\n .cfi_def_cfa sp, 0\n"     \
    ".cfi_restore x29\n .cfi_restore x30\n ret\n"
#else
#error "Lull can change stacks on x86-64 and AArch64 only"
#endif
__asm__(".pushsection .text\n .balign 16\n .globl ll_call_on_stack\n .hidden ll_call_on_stack\n"
        ".type ll_call_on_stack, %function\n ll_call_on_stack:\n .cfi_startproc\n" CALL_ON_STACK
        ".cfi_endproc\n .size ll_call_on_stack, . - ll_call_on_stack\n .popsection");

static char *take_stack(void)
{
    char *stack = NULL;
    for (size_t i = 0; !stack && i < SPARE_STACKS; i++)
        stack = atomic_exchange(&spare[i], NULL);
    if (stack)
        return stack;
    stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK,
                 -1, 0);
    if (stack == MAP_FAILED)
        return NULL;
    mprotect(stack, GUARD_BYTES, PROT_NONE);
    return stack;
}

static void give_back(char *stack)
{
    for (size_t i = 0; stack && i < SPARE_STACKS; i++)
        stack = atomic_exchange(&spare[i], stack);
    if (stack)
        munmap(stack, STACK_BYTES);
}

/* A handler must not run on a stack that its program does not know: collectors scan from the stack
 * pointer, and others leave by longjmp. Blocking a fault would make it fatal. */
static void hold_signals(sigset_t *before)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t held;
    sigfillset(&held);
    for (size_t i = 0; i < LL_COUNT(faults); i++)
        sigdelset(&held, faults[i]);
    pthread_sigmask(SIG_BLOCK, &held, before);
}

static void run_first(void *unused)
{
    (void)unused;
    ll_aside_first();
}

static void run_on(char *stack, void (*chore)(void *context), void *context)
{
    if (stack)
        ll_call_on_stack(context, chore, stack + STACK_BYTES);
    else
        chore(context);
}

/* Inlined, it would bring the chore's frame into its caller's. */
__attribute__((noinline)) void ll_aside(void (*chore)(void *context), void *context)
{
    int saved = errno, cancel;
    if (is_aside) {
        chore(context);
    } else {
        sigset_t before;
        hold_signals(&before);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
        is_aside = true;
        char *stack = take_stack();
        static _Atomic bool begun;
        if (ll_aside_first && !begun)
            run_on(stack, run_first, NULL);
        begun = true;
        run_on(stack, chore, context);
        give_back(stack);
        is_aside = false;
        pthread_setcancelstate(cancel, &cancel);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    errno = saved;
}
