/* Programs that a measurement starts and talks to. */
#ifndef LULL_CMD_COMMON_CHILDREN_PROCESS_H
#define LULL_CMD_COMMON_CHILDREN_PROCESS_H

#include "base/clock.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

/* An MPI launcher needs this long to take its ranks down. */
#define LL_TIME_TO_TERMINATE (3 * LL_S)

struct ll_process_handle {
    pid_t pid;
    int channel; /* its standard input and output */
    int errors;  /* a nameless file that holds its standard error */
    char name[64];
};

/* These return 0 or a negative errno. */
int ll_process_start(struct ll_process_handle *process, char *const command[]);
int ll_process_send(struct ll_process_handle *process, const char *text);

/* One line without its ending, cut to fit. Returns -ETIMEDOUT, or -EPIPE at the output's end. */
int ll_process_read_line(struct ll_process_handle *process, char *line, size_t size,
                         int64_t deadline);

/* Closes its input and waits; ends it if it outlives `deadline`. If it failed, returns -ECHILD or
 * -ETIMEDOUT, and the message quotes the start of its standard error. */
int ll_process_finish(struct ll_process_handle *process, int64_t deadline);

/* 0 if a wait status says success; else -ECHILD, with a message that reads on from the program's
 * name and ends with what it `said`, if anything. */
int ll_process_ending(int wait_status, const char *said);

/* Runs `command` to its end, and keeps as much of its output as fits. */
int ll_process_capture(char *const command[], char *output, size_t size, int64_t timeout);

#endif
