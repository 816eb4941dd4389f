/* Whether there are enough cores, and enough CPU quota, for everyone who waits. */
#ifndef LULL_ENGINE_SUPPLY_H
#define LULL_ENGINE_SUPPLY_H

#include "engine/policy/policy.h"

struct ll_supply {
    int cores;    /* that the competitors may run on, all together */
    double quota; /* in cores; 0 for none */
    int ranks;    /* of this job on this host */
    int threads;  /* of this process, that have waited */
    int workers;  /* the threads of those ranks' pools, while these are in use */
};

/* Sets `starved` and `throttled`. */
void ll_supply_judge(struct ll_supply supply, struct ll_rules *rules);

/* Other programs' demand shows only in how often this thread is taken off its core. */
struct ll_preemption {
    int64_t switches, read_at, lasts_until;
    bool suspected;
};

/* Takes a reading of this thread's involuntary context switches; returns whether they are many. */
bool ll_preemption_update(struct ll_preemption *seen, int64_t switches, int64_t now);
int64_t ll_preemption_count(void);

/* How long this thread has ever stood ready while another had its core, or 0 if that is not known.
 */
int64_t ll_time_queued(void);

/* Takes such a reading after a pause; returns whether the hypervisor, not another thread, had most
 * of the pause. Giving way would then have helped nobody here. */
bool ll_pause_was_stolen(int64_t *queued_before, int64_t queued, int64_t pause);

/* Counts so many threads of this process's pools as needing a core, until then. */
void ll_supply_note_workers(int workers, int64_t until);

/* The supply as it is now. Cheap enough to call a few times a second. */
struct ll_supply ll_supply_read(int threads, int64_t now);

#endif
