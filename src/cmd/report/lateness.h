/* Who was late for whom, at each of a launch's instants: see engine/profile_format.h. */
#ifndef LULL_CMD_REPORT_LATENESS_H
#define LULL_CMD_REPORT_LATENESS_H

#include "cmd/report/run_data.h"

/* One wait at one instant. Processes are counted from the launch's first. */
struct ll_blame {
    uint32_t site : 31;    /* as in its moment */
    uint32_t in_group : 1; /* the wait is for a collective */
    int32_t waiter;
    int32_t late; /* whose arrival ended the wait; -1 if it was waiting for data, not for a rank */
    int32_t root; /* who was at work while `late`, and those late for it, waited in turn; or -1 */
};

struct ll_blames {
    struct ll_blame *items;
    size_t count;
    int64_t period; /* the time that each stands for */
};

/* Free `items`. */
struct ll_blames ll_lateness_sample(const struct ll_launch *launch);

#endif
