/* A program that uses the toy library. Prints its results, and its CPU time. */
#include "base/clock.h"

#include <stdio.h>

int toy_wait(int milliseconds, const char *why);

int main(void)
{
    for (int i = 0; i < 3; i++)
        printf("%d ", toy_wait(100, "for nothing"));
    printf("%f\n", ll_seconds(ll_clock(CLOCK_PROCESS_CPUTIME_ID)));
    return 0;
}
