/* A trial: all ranks run one loop for a while, and check what it left behind. */
#ifndef LULL_CMD_BENCH_ATOMICS_TRIAL_H
#define LULL_CMD_BENCH_ATOMICS_TRIAL_H

#include "cmd/bench/atomics/loop.h"

/* The data, and a page for what the ranks tell each other. */
enum { TRIAL_REGION_BYTES = ATOMICS_MOST_BYTES + 4096, TRIAL_SAMPLES = 2048 };

struct trial_outcome {
    double ops_per_s; /* of all origins together */
    bool verified;
    /* Rank 0's own. */
    int64_t posting, waiting;
    int sample_count;
    double samples[TRIAL_SAMPLES]; /* window times in ns, spread evenly over the trial */
};

/* Holds the operations of one case. NULL if there is no memory. */
struct trial *trial_create(const struct atomics_plan *plan, const struct atomics_case *test,
                           struct lull_remote *control);
void trial_destroy(struct trial *trial);

/* All ranks call it together, and rank 0 learns the outcome. */
int trial_run(struct trial *trial, const struct loop_ops *ops, struct lull_remote *remote,
              struct trial_outcome *outcome);

/* Gives every rank the `value` of rank 0. */
int trial_broadcast(struct lull_remote *control, uint64_t *value);

#endif
