/* Why a job is stuck, from the waits that are in progress. */
#ifndef LULL_CMD_COMMON_EXPLAIN_HANGS_H
#define LULL_CMD_COMMON_EXPLAIN_HANGS_H

#include "cmd/common/explain/actor.h"
#include "cmd/common/explain/finding.h"

/* The actors are as ll_number_launches() left them. Works out what each wait is for, and so may be
 * called only once. Adds the findings `deadlock`, `root-cause` and `stalled`. */
void ll_find_hangs(const ll_actors *actors, int launches, ll_run_findings *findings);

/* After that: "rank 2, tag 7", "any rank", "the device", or "" if it is not known. */
struct ll_whom {
    char text[112];
};
struct ll_whom ll_pending_whom(const struct ll_pending *wait);

/* Sets `call`, `peer`, `tag`, `waiting_s`, `site`, `waits_for` and `requests`; `wait` may be NULL.
 */
json_t *ll_pending_into_json(json_t *object, const struct ll_pending *wait);

#endif
