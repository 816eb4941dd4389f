/* How many steps of a long hash go into one launch, so that none runs into a display's watchdog
 * or keeps other programs from the device. */
#ifndef AUDIT_FORMATS_KDF_PACE_H
#define AUDIT_FORMATS_KDF_PACE_H

#include <stdint.h>

/* Launches settle between a quarter of this and the whole. */
enum { AUDIT_PACE_LONGEST_NS = 120 * 1000 * 1000 };

/* Starts as zeros. */
struct audit_pace {
    uint64_t width; /* the steps that ran side by side in the last launch */
    uint32_t steps; /* a power of two, so that the wait engine sees few kinds of launch */
};

uint32_t audit_pace_steps(struct audit_pace *pace, uint64_t width);

/* Learns from a launch of at most as many steps as were allowed. */
void audit_pace_learn(struct audit_pace *pace, uint32_t steps, int64_t ns);

#endif
