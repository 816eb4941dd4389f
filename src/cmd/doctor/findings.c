/* The list of findings: their ids, and their order. */
#include "cmd/doctor/findings.h"

#include <stdarg.h>
#include <stdio.h>

static const char *const ids[LL_FINDING_KINDS] = {
    [LL_FOUND_CPU_QUOTA] = "cpu-quota",
    [LL_FOUND_TOO_MANY_RANKS] = "oversubscribed",
    [LL_FOUND_NO_PROVIDER] = "no-provider",
    [LL_FOUND_SLOW_PROVIDER] = "slow-provider",
    [LL_FOUND_SLOW_TRANSPORT] = "slow-transport",
    [LL_FOUND_GPU_FAR] = "gpu-far",
    [LL_FOUND_BUSY_CPUS] = "oversubscribed",
    [LL_FOUND_SLOW_MPI_BUILD] = "slow-mpi-build",
    [LL_FOUND_SLOW_AFTER_SLEEP] = "slow-after-sleep",
    [LL_FOUND_LATE_WAKEUP] = "late-wakeup",
    [LL_FOUND_GPU_UNBOUND] = "gpu-unbound",
    [LL_FOUND_SPINNING_THREAD] = "spinning-thread",
    [LL_FOUND_ENDLESS_SPIN] = "endless-spin",
    [LL_FOUND_AUTOGROUPS] = "autogroups",
    [LL_FOUND_SMALL_SHM] = "small-shm",
    [LL_FOUND_GOVERNOR] = "governor",
    [LL_FOUND_DEEP_IDLE] = "deep-idle",
    [LL_FOUND_TIMER_SLACK] = "timer-slack",
};

void ll_find(struct ll_findings *findings, enum ll_finding_kind kind, const char *advice,
             const char *message, ...)
{
    if (findings->count == LL_MOST_FINDINGS)
        return;
    struct ll_finding *place = &findings->item[findings->count++];
    for (; place > findings->item && place[-1].kind > kind; place--)
        *place = place[-1];
    *place = (struct ll_finding){.kind = kind, .id = ids[kind], .problem = kind < LL_FIRST_NOTE};
    snprintf(place->advice, sizeof place->advice, "%s", advice);
    va_list args;
    va_start(args, message);
    vsnprintf(place->message, sizeof place->message, message, args);
    va_end(args);
}
