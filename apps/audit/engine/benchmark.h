/* Measures a format through Lull's verified benchmark, on the runner that a real run uses. */
#ifndef AUDIT_ENGINE_BENCHMARK_H
#define AUDIT_ENGINE_BENCHMARK_H

#include "candidates/space.h"
#include "engine/runner.h"

struct audit_benchmark {
    const struct audit_format *format;
    const struct audit_hash *costs;
    const struct audit_piece *piece;
    const char *device;
    size_t threads; /* that each run it at once */
    struct audit_sizes fixed;
    int64_t duration_ns; /* 0: only the self-test */
};

struct audit_speed {
    char name[160], method[80], warning[160];
    double per_s, padding_share, launch_s;
    uint64_t answers, items;
    uint32_t group;
};

int audit_benchmark_run(const struct audit_benchmark *benchmark, struct audit_speed *speed);

#endif
