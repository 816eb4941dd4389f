/* One process of a job as its board shows it, while it runs or after its end. */
#ifndef LULL_CMD_COMMON_EXPLAIN_ACTOR_H
#define LULL_CMD_COMMON_EXPLAIN_ACTOR_H

#include "cmd/common/explain/ranks.h"
#include "cmd/common/explain/source.h"
#include "engine/board_format.h"

#include <stdbool.h>
#include <sys/types.h>

/* A wait in progress. Times are the wall clock's. */
struct ll_pending {
    int thread;
    unsigned flags;
    int64_t since, seen, moved, elements;
    int64_t length;
    const struct ll_source *source;
    /* After ll_find_hangs(), those that seem unmet; each peer is then a rank in the world. */
    LL_LIST(struct board_need) needs;
    struct ll_rank_set awaited; /* also from ll_find_hangs() */
    bool awaits_anyone;
};

enum ll_life {
    LL_RUNS,
    LL_STOPPED,
    LL_ENDED,
    LL_CUT_OFF, /* killed with its job, or not known to run: what its board says stands */
};

struct ll_actor {
    int pid, rank, world; /* `rank` is -1 outside MPI and OpenSHMEM */
    char host[72];
    uint64_t launcher;
    int64_t start, end; /* of its life so far */
    enum ll_life life;
    int launch; /* from 1, by ll_number_launches(); 0 without a rank */

    /* From its board, if it has one: */
    int threads;
    int64_t ranked, leaving, left;
    int64_t waited, given_back;
    LL_LIST(struct board_group) groups;
    uint16_t *sent, *posted;
    LL_LIST(struct ll_pending) waits; /* the longest first */
};
typedef LL_LIST(struct ll_actor *) ll_actors;

/* Copies a board that may be changing, so that each wait in the copy is whole. */
bool ll_board_read(int fd, off_t offset, struct ll_board *board);

/* Trusts nothing in the board. Set the actor's `life` and `end` first. */
void ll_actor_take_board(struct ll_actor *actor, const struct ll_board *board);
void ll_actor_free(struct ll_actor *actor);

/* Tells apart the sets of ranks that were started together, and numbers them in order of their
 * start. Sorts the actors by launch and rank, and returns how many launches there are. */
int ll_number_launches(ll_actors *actors);

/* "rank 3", "rank 3 of launch 2" or "process 4242". */
struct ll_actor_label {
    char text[48];
};
struct ll_actor_label ll_actor_label(const struct ll_actor *actor, int launches);

/* Its longest wait, unless it has only a loop that polls; or NULL. */
const struct ll_pending *ll_actor_wait(const struct ll_actor *actor);

#endif
