/* Running a command so that, to everyone outside, this process looks like the command itself. */
#include "cmd/run/child.h"

#include "base/clock.h"
#include "base/error.h"
#include "cmd/common/children/spawn.h"
#include "cmd/run/streams.h"
#include "cmd/run/witness.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the command must inherit as this process inherited it. */
struct inheritance {
    sigset_t mask;
    struct sigaction on_child;
};

/* How often the command is checked for having closed its standard error. */
#define STREAM_PERIOD (200 * LL_MS)

struct child {
    pid_t pid;
    struct ll_witness witness;
};

/* In the new process. The end of `gate` lets it go on, and takes the reason if it cannot. */
static _Noreturn void become(char *const command[], const struct inheritance *inherited, int gate)
{
    int error;
    if (read(gate, &error, sizeof error) < 0)
        _exit(EXIT_FAILURE);
    sigaction(SIGCHLD, &inherited->on_child, NULL);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
    execvp(command[0], command);
    error = errno;
    send(gate, &error, sizeof error, MSG_NOSIGNAL);
    _exit(EXIT_FAILURE);
}

/* The command's process comes first, so that it has every signal that the witness has seen. It runs
 * only when the witness is there. Returns 0 or an errno. */
static int start(struct child *child, char *const command[], const struct inheritance *inherited)
{
    int gate[2], error = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate))
        return errno;
    /* SIGKILL cannot be passed on, and must not leave the command running. */
    child->pid = ll_fork(SIGKILL);
    if (child->pid == 0) {
        close(gate[0]);
        become(command, inherited, gate[1]);
    }
    error = child->pid < 0 ? errno : 0;
    close(gate[1]);
    if (!error) {
        ll_streams_leave();
        ll_witness_start(&child->witness, command);
        shutdown(gate[0], SHUT_WR);
        if (recv(gate[0], &error, sizeof error, MSG_WAITALL) > 0)
            waitpid(child->pid, NULL, 0);
    }
    close(gate[0]);
    return error;
}

static sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static bool is_pending(int number)
{
    sigset_t pending;
    return !sigpending(&pending) && sigismember(&pending, number);
}

/* A stop and a continuation cancel each other, in the witness too. */
static bool is_overruled(int number)
{
    if (number == SIGCONT)
        return is_pending(SIGTSTP) || is_pending(SIGTTIN) || is_pending(SIGTTOU);
    return (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) && is_pending(SIGCONT);
}

static void pass_on(struct child *child, const siginfo_t *signal)
{
    int number = signal->si_signo;
    if (signal->si_code == SI_QUEUE) {
        sigqueue(child->pid, number, signal->si_value);
        return;
    }
    if (signal->si_code == SI_USER && child->witness.pid && signal->si_pid == child->witness.pid)
        return;
    if (ll_witness_saw(&child->witness, signal) && getpgid(child->pid) == getpgrp()) {
        /* The witness may have got this one and a second as one. */
        sigset_t same = only(number);
        if (number < SIGRTMIN)
            sigtimedwait(&same, NULL, &(struct timespec){0});
    } else if (signal->si_pid != child->pid && !is_overruled(number)) {
        kill(child->pid, number);
    }
}

/* Gives this process the default action of a signal that the command had. */
static void suffer(int number)
{
    sigset_t same = only(number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &same, NULL);
    sigprocmask(SIG_BLOCK, &same, NULL);
}

/* Returns whether the command has ended. While it is stopped, so is this process. */
static bool follow(const struct child *child, int *wait_status)
{
    if (waitpid(child->pid, wait_status, WNOHANG | WUNTRACED) != child->pid)
        return false;
    if (!WIFSTOPPED(*wait_status))
        return true;
    ll_witness_wake_with(&child->witness, child->pid);
    if (!is_pending(SIGCONT))
        suffer(WSTOPSIG(*wait_status));
    return false;
}

int ll_child_run(char *const command[], int *wait_status)
{
    struct inheritance inherited;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &inherited.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited.on_child);

    struct child child = {.witness.channel = -1};
    int error = start(&child, command, &inherited);
    const struct timespec period = ll_timespec(STREAM_PERIOD);
    for (bool ended = error, watching = true; !ended;) {
        siginfo_t signal;
        if (sigtimedwait(&all, &signal, watching ? &period : NULL) < 0)
            watching = watching && ll_streams_follow_errors(child.pid);
        else if (signal.si_signo == SIGCHLD)
            ended = follow(&child, wait_status);
        else
            pass_on(&child, &signal);
    }
    ll_witness_end(&child.witness);
    ll_streams_regain_errors();
    return error ? ll_fail(error, "cannot run %s: %s", command[0], strerror(error)) : 0;
}

void ll_child_end_alike(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        exit(WEXITSTATUS(wait_status));
    int number = WTERMSIG(wait_status);
    /* The command's core dump must not be overwritten by this one's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0);
    suffer(number);
    exit(128 + number);
}
