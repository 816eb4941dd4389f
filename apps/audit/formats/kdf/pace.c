/* How many steps of a long hash go into one launch. */
#include "formats/kdf/pace.h"

enum { FIRST_STEPS = 16, MOST_STEPS = 1 << 24, MOST_GROWTH = 16 };

uint32_t audit_pace_steps(struct audit_pace *pace, uint64_t width)
{
    if (!pace->steps)
        *pace = (struct audit_pace){width, FIRST_STEPS};
    /* At worst, time grows in step with the width. */
    for (; pace->width * 3 / 2 < width; pace->width *= 2)
        pace->steps -= pace->steps / 2;
    pace->width = width;
    return pace->steps;
}

void audit_pace_learn(struct audit_pace *pace, uint32_t steps, int64_t ns)
{
    double step_ns = (double)ns / steps;
    while (pace->steps > 1 && step_ns * pace->steps > AUDIT_PACE_LONGEST_NS)
        pace->steps /= 2;
    while (pace->steps < MOST_STEPS && pace->steps < (uint64_t)steps * MOST_GROWTH &&
           step_ns * pace->steps * 4 < AUDIT_PACE_LONGEST_NS)
        pace->steps *= 2;
}
