/* A system call without libc, for where a jump or a cold page would show. */
#ifndef LULL_BASE_SYSTEM_CALL_H
#define LULL_BASE_SYSTEM_CALL_H

#include "base/clock.h"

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

/* A preloaded library may have moved or stopped libc's clocks, as libfaketime does. */
static inline int64_t ll_kernel_clock(clockid_t id)
{
    struct timespec now = {0};
    ll_system_call(SYS_clock_gettime, id, (long)&now);
    return now.tv_sec * LL_S + now.tv_nsec;
}

#endif
