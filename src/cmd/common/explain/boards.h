/* Finding a process's board, in its job's memory or in its profile. */
#ifndef LULL_CMD_COMMON_EXPLAIN_BOARDS_H
#define LULL_CMD_COMMON_EXPLAIN_BOARDS_H

#include "cmd/common/explain/actor.h"
#include "engine/job/boards.h"
#include "engine/profile_format.h"

/* The board of the job's entry `index`, with its times tied to this process's wall clock, and the
 * name of its profile. NULL if it has none. It lasts until the next call. */
const struct ll_board_room *ll_board_in_job(int fd, const struct ll_job *job, int index);

/* Fills in what a profile's header says. Its process is taken to have ended or been cut off. */
void ll_actor_take_header(struct ll_actor *actor, const struct profile_header *header,
                          const char *host);

/* The same from the file. Returns its board, which lasts until the next call; or NULL. */
const struct ll_board *ll_board_in_profile(const char *path, struct ll_actor *actor,
                                           struct profile_header *header);

#endif
