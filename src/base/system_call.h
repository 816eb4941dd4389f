/* A system call without libc, for where a jump or a cold page would show. */
#ifndef LULL_BASE_SYSTEM_CALL_H
#define LULL_BASE_SYSTEM_CALL_H

#include <sys/syscall.h>

/* Returns the result, or a negative errno. */
static inline __attribute__((always_inline)) long ll_system_call(long number, long a, long b)
{
#if defined(__x86_64__)
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b) : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1) : "memory");
    return x0;
#endif
}

#endif
