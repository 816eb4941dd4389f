/* Tying the processor's counter to the clock, for recorder_now(). */
#include "hook/record/parts.h"

#include "hook/record/usage.h"

#include <string.h>

static struct {
    uint64_t ticks;
    int64_t time;
    bool usable;
} origin;

static uint64_t read_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

/* The kernel's own choice of clock says whether all cores' counters agree. */
void recorder_start_clock(void)
{
    char source[32];
    ll_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                 sizeof source);
    origin.usable = !strcmp(source, "tsc\n");
    origin.time = ll_usage_age();
    origin.ticks = read_ticks();
}

int64_t recorder_clock(struct recorder *recorder)
{
    int64_t now = recorder->anchor = ll_usage_age();
    recorder->anchor_ticks = read_ticks();
    if (origin.usable && now - origin.time > RECORD_CALIBRATION)
        recorder->scale = (uint64_t)((double)(now - origin.time) * (1 << 24) /
                                     (double)(recorder->anchor_ticks - origin.ticks));
    return now;
}
