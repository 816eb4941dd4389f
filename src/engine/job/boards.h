/* Where a job keeps its processes' boards: in its memfd, after struct ll_job. The file grows as
 * they come, and each process maps only its own. */
#ifndef LULL_ENGINE_JOB_BOARDS_H
#define LULL_ENGINE_JOB_BOARDS_H

#include "engine/board_format.h"
#include "engine/job/job.h"

#include <limits.h>
#include <sys/types.h>

struct ll_board_room {
    char profile[PATH_MAX]; /* the file that holds the board instead, or "" */
    struct ll_board board;
};

/* Of the room for the job's entry `index`. */
static inline off_t ll_board_offset(int index)
{
    enum { LARGEST_PAGE = 64 << 10 };
    _Static_assert(sizeof(struct ll_board_room) <= LARGEST_PAGE, "A room is one page at most");
    return (off_t)(sizeof(struct ll_job) / LARGEST_PAGE + 1 + (size_t)index) * LARGEST_PAGE;
}

/* This process's room, or NULL. */
struct ll_board_room *ll_self_map_board(void);

#endif
