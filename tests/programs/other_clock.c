/* Preloaded, this puts the monotonic clock a day ahead of the kernel's, as libfaketime may. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
    int status = (int)syscall(SYS_clock_gettime, clock, time);
    time->tv_sec += !status && clock == CLOCK_MONOTONIC ? 24 * 3600 : 0;
    return status;
}
