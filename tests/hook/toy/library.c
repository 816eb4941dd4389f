/* A made-up library that waits as runtimes do: in a loop that yields. */
#include "base/clock.h"

#include <sched.h>

int toy_wait(int milliseconds, const char *why)
{
    (void)why;
    for (int64_t end = ll_now() + milliseconds * LL_MS; ll_now() < end;)
        sched_yield();
    return 0;
}
