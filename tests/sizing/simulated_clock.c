/* Simulated time. The test is linked with --wrap=clock_gettime. */
#include "simulated_clock.h"

#include "base/clock.h"

int64_t simulated_ns = LL_S;

int __wrap_clock_gettime(clockid_t clock, struct timespec *time);

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    *time = ll_timespec(simulated_ns);
    return 0;
}
