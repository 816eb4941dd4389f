/* The one way in which `lull` starts another process. */
#ifndef LULL_CMD_COMMON_CHILDREN_SPAWN_H
#define LULL_CMD_COMMON_CHILDREN_SPAWN_H

#include <signal.h>
#include <stdbool.h>

enum { LL_NO_STREAM = -1 }; /* /dev/null */

struct ll_spawn {
    char *const *command;
    const char *program;      /* NULL to look for command[0] on PATH */
    char *const *environment; /* NULL for this process's */
    int streams[3];           /* what become its standard input, output and error */
    const sigset_t *mask;     /* NULL for this thread's */
    bool own_group;
};

/* Returns 0 once the program runs, or a positive errno. */
int ll_spawn(const struct ll_spawn *spawn, pid_t *pid);

/* fork(), for a child that gets `death_signal` if this process dies first. */
pid_t ll_fork(int death_signal);

#endif
