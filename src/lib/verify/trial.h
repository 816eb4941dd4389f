/* One timed call of a benchmark's work, with answers planted before it and checked after it. */
#ifndef LULL_LIB_VERIFY_TRIAL_H
#define LULL_LIB_VERIFY_TRIAL_H

#include <lull/verify.h>

/* Which items must be among the answers. The other answers lie at random. */
enum ll_ends { LL_NO_END = 0, LL_FIRST_ITEM = 1, LL_LAST_ITEM = 2 };

struct ll_trial_outcome {
    int64_t ns;
    uint64_t padding;
    size_t answers;
};

/* Advances `random`. Returns -EBADMSG if the work did not show itself done. */
int ll_trial_run(const struct lull_benchmark *benchmark, unsigned ends, uint64_t *random,
                 struct ll_trial_outcome *outcome);

#endif
