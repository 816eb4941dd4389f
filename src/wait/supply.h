/* Whether there are enough cores, and enough CPU quota, for everyone who waits. */
#ifndef LULL_WAIT_SUPPLY_H
#define LULL_WAIT_SUPPLY_H

#include "wait/policy.h"

struct ll_supply {
    int cores;    /* that the competitors may run on, all together */
    double quota; /* in cores; 0 for none */
    int ranks;    /* of this job on this host */
    int threads;  /* of this process, that have waited */
};

/* Sets `starved` and `throttled`. */
void ll_supply_judge(struct ll_supply supply, struct ll_rules *rules);

/* The supply as it is now. Cheap enough to call a few times a second. */
struct ll_supply ll_supply_read(int threads, int64_t now);

#endif
