/* One case on one transport: its paths in interleaved rounds, and a row of results for each. */
#ifndef LULL_CMD_BENCH_ATOMICS_COMPARE_H
#define LULL_CMD_BENCH_ATOMICS_COMPARE_H

#include "cmd/bench/atomics/loop.h"

/* One transport, opened with one set of choices. */
struct bench_session {
    const struct atomics_plan *plan;
    struct atomics_findings *findings;
    enum atomics_api api;
    struct lull_fabric_choices asked;
    struct lull_remote_info info;
    const struct loop_ops *plain;
    struct lull_remote *direct, *merging; /* the same transport, below and above the merging */
};

/* All ranks call it together. */
int atomics_compare(const struct bench_session *session, const struct atomics_case *test);

#endif
