/* The descriptors that this process shares with the command. The other end of a pipe must see it
 * close when the command closes it, so this process lets go of its own copies. */
#ifndef LULL_CMD_RUN_STREAMS_H
#define LULL_CMD_RUN_STREAMS_H

#include <stdbool.h>
#include <sys/types.h>

/* Closes every descriptor that a child inherits, except standard error. */
void ll_streams_leave(void);

/* Standard error is needed for the summary. If it is a pipe or a socket, this lets go of it once
 * `child` has. Returns whether to call again later. */
bool ll_streams_follow_errors(pid_t child);

/* Takes it back, if it is a pipe that is still being read. */
void ll_streams_regain_errors(void);

#endif
