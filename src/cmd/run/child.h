/* Running a command so that, to everyone outside, this process looks like the command itself. */
#ifndef LULL_CMD_RUN_CHILD_H
#define LULL_CMD_RUN_CHILD_H

/* Runs `command`, passes on the signals that this process alone is sent, stops when it does, and
 * waits. Stores the wait status and returns 0, or returns a negative errno if it could not be
 * started. */
int ll_child_run(char *const command[], int *wait_status);

/* Exits with the command's status, or dies of its signal. */
_Noreturn void ll_child_end_alike(int wait_status);

#endif
