/* The thread pools of a run, in words: for the summary, the report and the doctor. */
#ifndef LULL_CMD_COMMON_POOLS_H
#define LULL_CMD_COMMON_POOLS_H

#include "cmd/common/list.h"
#include "engine/profile_format.h"

#include <stdbool.h>

/* One library's pools in all processes. `threads` is the most in one, and the times are sums. */
struct ll_pool_total {
    struct profile_pool pool;
    int processes;
};
typedef LL_LIST(struct ll_pool_total) ll_pools;

/* Trusts nothing in `note`, and ignores one that makes no sense. Free `items` at the end. */
void ll_pools_add(ll_pools *pools, const struct profile_pool *note);

struct ll_pool_remark {
    const char *id;     /* NULL if there is nothing to say */
    char text[320];     /* without a capital or a full stop */
    const char *advice; /* a sentence, or "" */
};

/* What the pool is, and what Lull did with it. */
struct ll_pool_remark ll_pool_describe(const struct ll_pool_total *total);

/* Whether it had more threads than it had cores for. */
struct ll_pool_remark ll_pool_judge_size(const struct ll_pool_total *total);

/* "paced", "set", "unreached" or "busy". */
const char *ll_pool_state_name(const struct profile_pool *pool);

/* How to stop a runtime's spinning without Lull; "" if that is not known. */
const char *ll_pool_remedy(const char *runtime);

#endif
