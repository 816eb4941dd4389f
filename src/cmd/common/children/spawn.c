/* Starting another process: see spawn.h. */
#include "cmd/common/children/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

int ll_spawn(const struct ll_spawn *spawn, pid_t *pid)
{
    /* If this process inherited "ignore", the kernel would throw the exit status away. */
    struct sigaction on_child;
    if (!sigaction(SIGCHLD, NULL, &on_child) && on_child.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = 0;
    for (int fd = STDIN_FILENO; !error && fd <= STDERR_FILENO; fd++)
        error = spawn->streams[fd] == LL_NO_STREAM
                    ? posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0)
                    : posix_spawn_file_actions_adddup2(&actions, spawn->streams[fd], fd);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, (short)((spawn->own_group ? POSIX_SPAWN_SETPGROUP : 0) |
                                                  (spawn->mask ? POSIX_SPAWN_SETSIGMASK : 0)));
    if (spawn->mask)
        posix_spawnattr_setsigmask(&attributes, spawn->mask);
    if (!error)
        error = posix_spawnp(pid, spawn->program ? spawn->program : spawn->command[0], &actions,
                             &attributes, spawn->command,
                             spawn->environment ? spawn->environment : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

pid_t ll_fork(int death_signal)
{
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, death_signal);
        if (getppid() != parent)
            _exit(EXIT_FAILURE);
    }
    return pid;
}
