/* A run's thread pools, in its report. */
#include "cmd/report/pools.h"

#include "base/clock.h"

#include <ctype.h>

static void add(ll_run_findings *findings, struct ll_pool_remark remark)
{
    if (remark.id)
        ll_finding_add(findings, remark.id, remark.advice, "%c%s.", toupper(*remark.text),
                       remark.text + 1);
}

void ll_find_pools(ll_run_findings *findings, const struct ll_run_data *run)
{
    LL_EACH (total, run->pools) {
        add(findings, ll_pool_judge_size(total));
        add(findings, ll_pool_describe(total));
    }
}

json_t *ll_json_pools(const struct ll_run_data *run)
{
    json_t *array = json_array();
    LL_EACH (total, run->pools) {
        const struct profile_pool *pool = &total->pool;
        json_array_append_new(
            array,
            json_pack("{ss? ss ss ss? si si sf sf so}", "runtime",
                      *pool->runtime ? pool->runtime : NULL, "file", pool->file, "state",
                      ll_pool_state_name(pool), "setting", *pool->setting ? pool->setting : NULL,
                      "processes", total->processes, "threads", pool->threads, "used_s",
                      ll_seconds(pool->used), "crowded_s", ll_seconds(pool->crowded), "cpu_s",
                      pool->cpu ? json_real(ll_seconds(pool->cpu)) : json_null()));
    }
    return array;
}
