/* Running a command so that, to everyone outside, this process looks like the command itself. */
#include "run/child.h"

#include "core/error.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the command must inherit as this process inherited it. */
struct inheritance {
    sigset_t mask;
    struct sigaction on_child;
};

static pid_t start(char *const command[], const struct inheritance *inherited, int *exec_error)
{
    volatile int error = 0;
    pid_t parent = getpid();
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork):
    // posix_spawn cannot set a death signal; no handler is installed, and these calls are plain
    // system calls.
    pid_t child = vfork();
    if (child == 0) {
        /* SIGKILL cannot be passed on, and must not leave the command running. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            _exit(EXIT_FAILURE);
        sigaction(SIGCHLD, &inherited->on_child, NULL);
        sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
        execvp(command[0], command);
        error = errno;
        _exit(EXIT_FAILURE);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    *exec_error = child < 0 ? errno : error;
    return child;
}

/* The terminal signals the whole foreground group, so the command has its own copy of those.
 * A hang-up is the exception: it goes to the session's leader alone. */
static bool command_has_it(const siginfo_t *signal, pid_t child)
{
    if (signal->si_code != SI_KERNEL)
        return signal->si_pid == child;
    bool from_terminal = signal->si_signo == SIGINT || signal->si_signo == SIGQUIT ||
                         signal->si_signo == SIGWINCH ||
                         (signal->si_signo == SIGHUP && getsid(0) != getpid());
    return from_terminal && getpgid(child) == getpgrp();
}

int ll_child_run(char *const command[], int *wait_status)
{
    struct inheritance inherited;
    sigset_t relayed;
    sigfillset(&relayed);
    /* Job control stops this process together with the command. */
    sigdelset(&relayed, SIGTSTP);
    sigdelset(&relayed, SIGTTIN);
    sigdelset(&relayed, SIGTTOU);
    sigprocmask(SIG_BLOCK, &relayed, &inherited.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited.on_child);

    int error;
    pid_t child = start(command, &inherited, &error);
    if (error) {
        if (child > 0)
            waitpid(child, NULL, 0);
        return ll_fail(error, "cannot run %s: %s", command[0], strerror(error));
    }
    /* A pipe's other end must see it close when the command closes it. */
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    for (;;) {
        siginfo_t signal;
        if (sigwaitinfo(&relayed, &signal) < 0)
            continue;
        if (signal.si_signo == SIGCHLD) {
            if (waitpid(child, wait_status, WNOHANG) == child)
                return 0;
        } else if (!command_has_it(&signal, child)) {
            kill(child, signal.si_signo);
        }
    }
}

void ll_child_end_alike(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        exit(WEXITSTATUS(wait_status));
    int number = WTERMSIG(wait_status);
    /* The command's core dump must not be overwritten by this one's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    exit(128 + number);
}
