/* Preloaded, this makes a sleep on the doorbell last until a ring ends it. */
#include <dlfcn.h>
#include <linux/futex.h>
#include <sys/syscall.h>

long syscall(long number, long a, long operation, long c, long timeout, long e, long f)
{
    static long (*_Atomic real)(long, ...);
    if (!real)
        real = dlsym(RTLD_NEXT, "syscall");
    int waits = number == SYS_futex && (int)operation == FUTEX_WAIT_BITSET;
    return real(number, a, operation, c, waits ? 0 : timeout, e, f);
}
