/* The summary's lines about thread pools. */
#include "cmd/run/pools.h"

#include "cmd/common/pools.h"

static void print(FILE *out, struct ll_pool_remark remark)
{
    if (remark.id)
        fprintf(out, "lull: %s%s%s\n", remark.text, *remark.advice ? ". " : "", remark.advice);
}

bool ll_summary_print_pools(FILE *out, const struct ll_whole_job *whole)
{
    ll_pools pools = {0};
    for (int i = 0; i < whole->count; i++)
        for (int k = 0; k < LL_JOB_MAX_POOLS; k++)
            ll_pools_add(&pools, &whole->processes[i].pools[k]);
    LL_EACH (total, pools) {
        print(out, ll_pool_describe(total));
        print(out, ll_pool_judge_size(total));
    }
    free(pools.items);
    return pools.count;
}
