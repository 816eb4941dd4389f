/* Evening out ranks that outnumber their cores.
 *
 * The kernel is slow to move a task that has just run, and a rank that yields has always just run.
 * So three can share a core for a whole run while a fourth has the next to itself, and the job goes
 * at the pace of the three. Ranks therefore note their seats as they yield, and move themselves. */
#ifndef LULL_ENGINE_SPREAD_H
#define LULL_ENGINE_SPREAD_H

#include "engine/job/job.h"

#include <sched.h>

/* One for each thread; starts as zeros. */
struct ll_spread {
    int64_t next_look, next_survey, next_move, rest;
    bool seated;
    bool judged, apart; /* the ranks are in different scheduling groups */
};

/* After a yield that lasted from `from` to `to`, with so many ranks to a core. It may move the
 * thread to another core, but leaves its affinity mask and errno as they were. */
void ll_spread_yielded(struct ll_spread *spread, int sharers, int64_t from, int64_t to);

/* Before a sleep, after which the thread may wake anywhere. */
void ll_spread_leave(struct ll_spread *spread);

/* Whether a rank of `job` is in another session than this process. */
bool ll_spread_spans_sessions(const struct ll_job *job);

/* The decisions are pure. This one gives the core that a rank at `own` should move to, or -1.
 * Among ranks that are `apart` a move can cost more than a small imbalance does, so one is made
 * only to a core with under half as many. */
int ll_spread_choose(const struct ll_job *job, struct ll_seat own, const cpu_set_t *allowed,
                     bool apart);

/* Sets `next_move`: ever later, while something keeps undoing the moves. */
void ll_spread_moved(struct ll_spread *spread, int64_t now);

#endif
