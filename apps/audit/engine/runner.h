/* One format on one device or CPU thread. Real runs, self-tests and benchmarks all search through
 * it. A runner belongs to one thread. */
#ifndef AUDIT_ENGINE_RUNNER_H
#define AUDIT_ENGINE_RUNNER_H

#include "engine/batches.h"
#include "team/news.h"

struct audit_pace {
    uint64_t grain;
    uint64_t step; /* candidates in a full launch */
    int64_t step_ns;
};

struct audit_runner {
    const struct audit_searcher *searcher;
    struct lull_device *device;
    struct audit_batches *batches;
    void *state;
    char name[160], method[80];
    struct audit_pace pace;
    struct audit_tally tally;
    uint64_t joinable; /* the caller's to set: a batch may join up to so many candidates */

    const struct audit_block *block;
    const struct audit_targets *targets;
    uint64_t block_edition, targets_edition;
    struct audit_shape shape;
    const struct lull_batch *batch;
    const atomic_bool *stop; /* the last search's, for tuning */
    bool is_slow;
    double cpu_step;
};

/* `device` is "cpu" or one of Lull's ids. Close the runner even after a failure. */
int audit_runner_open(struct audit_runner *runner, const struct audit_format *format,
                      const char *device, size_t salts, struct audit_sizes fixed);
void audit_runner_close(struct audit_runner *runner);

/* Compiles and tunes as needed, and sets `pace`. `ahead` is how many hashes of such work remain. */
int audit_runner_prepare(struct audit_runner *runner, const struct audit_block *block,
                         const struct audit_targets *targets, double ahead);

/* Prepares, and lets the launches grow to their full size on work that does not count. */
int audit_runner_settle(struct audit_runner *runner, const struct audit_block *block,
                        const struct audit_targets *targets, double ahead);

/* Searches one launch's worth at the start of the range, and takes it off the range. */
int audit_runner_step(struct audit_runner *runner, struct audit_search *search, double ahead);

#endif
