/* Every way in which Lull gives up the processor. */
#include "base/sleep.h"

#include "base/clock.h"
#include "base/system_call.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *const ll_sleep_call_names[] = {"auto", "nanosleep", "usleep", "select",
                                           "poll", "futex",     "busy",   NULL};

/* Timer slack (50 us by default) belongs to the program's thread and passes to its
 * children, so it is lowered for one sleep at a time. */
static int drop_slack(void)
{
    int slack = prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0);
    if (slack > 1)
        prctl(PR_SET_TIMERSLACK, 1UL, 0, 0, 0);
    return slack;
}

static void restore_slack(int slack)
{
    if (slack > 1)
        prctl(PR_SET_TIMERSLACK, (unsigned long)slack, 0, 0, 0);
}

static long futex_until(_Atomic uint32_t *word, uint32_t expected, uint32_t bits, int64_t end)
{
    struct timespec at = ll_timespec(end);
    return syscall(SYS_futex, word, FUTEX_WAIT_BITSET, expected, &at, NULL, bits);
}

static void sleep_once(enum ll_sleep_call call, int64_t end, int64_t left)
{
    struct timespec span = ll_timespec(left);
    struct timeval coarse = {span.tv_sec, span.tv_nsec / LL_US};
    _Atomic uint32_t word = 0;
    switch (call) {
    case LL_SLEEP_NANOSLEEP:
        nanosleep(&span, NULL);
        break;
    case LL_SLEEP_USLEEP:
        usleep((useconds_t)(ll_min(left, LL_S - LL_US) / LL_US));
        break;
    case LL_SLEEP_SELECT:
        select(0, NULL, NULL, NULL, &coarse);
        break;
    case LL_SLEEP_POLL:
        ppoll(NULL, 0, &span, NULL);
        break;
    case LL_SLEEP_FUTEX:
        futex_until(&word, 0, FUTEX_BITSET_MATCH_ANY, end);
        break;
    case LL_SLEEP_BUSY:
        ll_relax();
        break;
    default:
        clock_nanosleep(CLOCK_MONOTONIC, 0, &span, NULL);
    }
}

void ll_sleep_until(enum ll_sleep_call call, int64_t deadline)
{
    /* The call that Lull stands in for was no cancellation point, and may hold locks. */
    int cancel;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
    int slack = call == LL_SLEEP_AUTO ? drop_slack() : 0;
    int64_t left = deadline - ll_now();
    for (int64_t end = ll_kernel_clock(CLOCK_MONOTONIC) + left; left > 0;
         left = end - ll_kernel_clock(CLOCK_MONOTONIC))
        sleep_once(call, end, left);
    restore_slack(slack);
    pthread_setcancelstate(cancel, &cancel);
}

bool ll_futex_wait(_Atomic uint32_t *word, uint32_t expected, uint32_t bits, int64_t deadline)
{
    int slack = drop_slack();
    int64_t left = ll_max(0, deadline - ll_now()), end = ll_kernel_clock(CLOCK_MONOTONIC) + left;
    long result;
    do
        result = futex_until(word, expected, bits, end);
    while (result < 0 && errno == EINTR);
    bool woken = result == 0 || errno == EAGAIN;
    restore_slack(slack);
    return woken;
}

void ll_futex_wake(_Atomic uint32_t *word, uint32_t bits)
{
    int saved = errno;
    syscall(SYS_futex, word, FUTEX_WAKE_BITSET, INT_MAX, NULL, NULL, bits);
    errno = saved;
}

void ll_sleep_on(struct pollfd *descriptors, int count, int64_t length)
{
    int saved = errno;
    struct timespec span = ll_timespec(length);
    syscall(SYS_ppoll, descriptors, count, &span, NULL, 0);
    errno = saved;
}

void ll_yield(void)
{
    syscall(SYS_sched_yield);
}
