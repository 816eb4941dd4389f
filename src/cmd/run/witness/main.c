/* The witness: see run/witness.h. It starts with every signal blocked. */
#include "cmd/run/witness/protocol.h"

#include "base/clock.h"
#include "base/text.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* Batch systems and pkill signal a job's processes one after another, within this time. */
#define GRACE (20 * LL_MS)
/* A signal that `lull run` has not asked about after so many ticks was not sent to it. */
enum { TICK_MS = 100, TICKS_TO_FORGET = 10 };

static struct {
    pid_t sender;
    unsigned count;
} seen[NSIG];

static void take_signals(int signals)
{
    for (struct signalfd_siginfo info; read(signals, &info, sizeof info) == sizeof info;) {
        int number = (int)info.ssi_signo;
        /* Only real-time signals queue up. */
        bool another = number >= SIGRTMIN && seen[number].sender == (pid_t)info.ssi_pid;
        seen[number].count = another ? seen[number].count + 1 : 1;
        seen[number].sender = (pid_t)info.ssi_pid;
    }
}

static bool has_seen(int signals, int number, pid_t sender)
{
    for (int64_t deadline = ll_now() + GRACE;;) {
        int64_t left = deadline - ll_now();
        take_signals(signals);
        if (seen[number].count && seen[number].sender == sender) {
            seen[number].count--;
            return true;
        }
        if (left <= 0)
            return false;
        struct timespec span = ll_timespec(left);
        ppoll(&(struct pollfd){signals, POLLIN, 0}, 1, &span, NULL);
    }
}

static bool is_stopped(pid_t pid)
{
    char path[32], text[128];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    ll_read_text(path, text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return name_end && name_end[1] && (name_end[2] == 'T' || name_end[2] == 't');
}

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    int signals = signalfd(-1, &all, SFD_NONBLOCK), ticks_left = 0;
    pid_t parent = getppid(), watched = 0;
    struct pollfd sources[] = {{STDIN_FILENO, POLLIN, 0}, {signals, POLLIN, 0}};
    while (signals >= 0) {
        if (poll(sources, LL_COUNT(sources), ticks_left ? TICK_MS : -1)) {
            ticks_left = TICKS_TO_FORGET;
            take_signals(signals);
        } else if (!is_stopped(parent)) {
            if (!watched && !--ticks_left)
                memset(seen, 0, sizeof seen);
        } else if (watched && !is_stopped(watched)) {
            watched = 0;
            kill(parent, SIGCONT);
        }
        if (!sources[0].revents)
            continue;
        struct witness_request request;
        if (read(STDIN_FILENO, &request, sizeof request) != sizeof request)
            return 0;
        watched = request.kind == WITNESS_WAKE ? request.pid : 0;
        if (request.kind == WITNESS_ASK) {
            bool answer = has_seen(signals, request.signal, request.pid);
            if (write(STDIN_FILENO, &answer, sizeof answer) < 0)
                return 0;
        }
    }
    return 1;
}
