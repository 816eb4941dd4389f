/* Preloaded into a rank, without and with Lull, to imitate a hypervisor that has too few cores.
 *
 * It pauses the main thread at random, and makes half of the futex sleeps end late. A pause is a
 * spin, since the guest's kernel does not see stolen time as waiting either. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* In nanoseconds. Pauses of 0.5 to 32 ms, 40 ms apart on average, take a sixth of the time. */
enum { SHORTEST_PAUSE = 500000, OCTAVES = 6, LONGEST_GAP = 80000000, UNNOTICED_SLEEP = 40000 };

static timer_t timer;
static _Thread_local volatile sig_atomic_t asleep __attribute__((tls_model("initial-exec")));
static _Atomic uint64_t random_state;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static int64_t random_below(int64_t limit)
{
    uint64_t value = atomic_fetch_add(&random_state, 0x9e3779b97f4a7c15);
    value = (value ^ value >> 31) * 0xbf58476d1ce4e5b9;
    return (int64_t)((value ^ value >> 29) % (uint64_t)limit);
}

static void lose_core(void)
{
    int64_t least = (int64_t)SHORTEST_PAUSE << random_below(OCTAVES);
    for (int64_t end = now() + least + random_below(least); now() < end;)
        continue;
}

static void set_timer(void)
{
    struct itimerspec next = {.it_value.tv_nsec = 1 + random_below(LONGEST_GAP)};
    timer_settime(timer, 0, &next, NULL);
}

static void on_timer(int signal __attribute__((unused)))
{
    if (!asleep)
        lose_core();
    set_timer();
}

__attribute__((constructor)) static void start(void)
{
    random_state = (uint64_t)now();
    struct sigaction action = {.sa_handler = on_timer, .sa_flags = SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGRTMAX,
                             ._sigev_un._tid = (pid_t)syscall(SYS_gettid)};
    if (sigaction(SIGRTMAX, &action, NULL) || timer_create(CLOCK_MONOTONIC, &event, &timer)) {
        perror("stolen.so");
        exit(1);
    }
    set_timer();
}

long syscall(long number, ...)
{
    static __typeof__(syscall) *real;
    if (!real)
        real = dlsym(RTLD_NEXT, "syscall");
    long args[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        args[i] = va_arg(list, long);
    va_end(list);

    bool sleeps = number == SYS_futex && (int)args[1] == FUTEX_WAIT_BITSET;
    int64_t from = sleeps ? now() : 0;
    asleep = sleeps;
    long result = real(number, args[0], args[1], args[2], args[3], args[4], args[5]);
    bool interrupted = result < 0 && errno == EINTR;
    if (sleeps && !interrupted && now() - from > UNNOTICED_SLEEP && random_below(2))
        lose_core();
    asleep = false;
    return result;
}
