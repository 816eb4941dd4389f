/* The list of findings: their ids, and their order. */
#ifndef LULL_CMD_DOCTOR_FINDINGS_H
#define LULL_CMD_DOCTOR_FINDINGS_H

#include <stdbool.h>

/* In the order in which they are reported. Standing causes come before the load of the moment. */
enum ll_finding_kind {
    LL_FOUND_CPU_QUOTA,
    LL_FOUND_TOO_MANY_RANKS,
    LL_FOUND_NO_PROVIDER,
    LL_FOUND_SLOW_PROVIDER,
    LL_FOUND_SLOW_TRANSPORT,
    LL_FOUND_GPU_FAR,
    LL_FOUND_BUSY_CPUS,
    LL_FOUND_SLOW_MPI_BUILD,
    LL_FIRST_NOTE, /* What follows may cost time, depending on the program. */
    LL_FOUND_SLOW_AFTER_SLEEP = LL_FIRST_NOTE,
    LL_FOUND_LATE_WAKEUP,
    LL_FOUND_GPU_UNBOUND,
    LL_FOUND_SPINNING_THREAD,
    LL_FOUND_ENDLESS_SPIN,
    LL_FOUND_AUTOGROUPS,
    LL_FOUND_SMALL_SHM,
    LL_FOUND_GOVERNOR,
    LL_FOUND_DEEP_IDLE,
    LL_FOUND_TIMER_SLACK,
    LL_FINDING_KINDS
};

struct ll_finding {
    enum ll_finding_kind kind;
    const char *id;
    bool problem;
    char message[640]; /* the evidence */
    char advice[512];  /* holds no text from outside, so it is safe to paste into a shell */
};

enum { LL_MOST_FINDINGS = 32 };
struct ll_findings {
    int count;
    struct ll_finding item[LL_MOST_FINDINGS];
};

/* Puts a finding in its place in the order. */
void ll_find(struct ll_findings *findings, enum ll_finding_kind kind, const char *advice,
             const char *message, ...) __attribute__((format(printf, 4, 5)));

#endif
