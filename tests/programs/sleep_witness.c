/* Preloaded, this says when a process has really been off its core for 5 ms in Lull's sleeps. */
#include "base/clock.h"

#include <dlfcn.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>

long write(int fd, const void *text, size_t size); /* unistd.h has another syscall() */

static int64_t off_core(void)
{
    return ll_now() - ll_clock(CLOCK_THREAD_CPUTIME_ID);
}

static void count(const void *caller, int64_t before)
{
    static const char news[] = "witness: asleep\n";
    static _Atomic int64_t total;
    int64_t time = off_core() - before;
    Dl_info object;
    if (total >= 5 * LL_MS || time < 20 * LL_US || !dladdr(caller, &object) ||
        !strstr(object.dli_fname, "lull-hook"))
        return;
    if (atomic_fetch_add(&total, time) + time >= 5 * LL_MS)
        (void)!write(2, news, sizeof news - 1);
}

long syscall(long number, long a, long b, long c, long d, long e, long f)
{
    static long (*_Atomic real)(long, ...);
    if (!real)
        real = dlsym(RTLD_NEXT, "syscall");
    if (number != SYS_futex || (int)b != FUTEX_WAIT_BITSET)
        return real(number, a, b, c, d, e, f);
    int64_t before = off_core();
    long result = real(number, a, b, c, d, e, f);
    count(__builtin_return_address(0), before);
    return result;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    static int (*_Atomic real)(clockid_t, int, const struct timespec *, struct timespec *);
    if (!real)
        real = dlsym(RTLD_NEXT, "clock_nanosleep");
    int64_t before = off_core();
    int error = real(clock, flags, time, left);
    count(__builtin_return_address(0), before);
    return error;
}
