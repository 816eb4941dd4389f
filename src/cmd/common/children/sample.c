/* Running a command once, and measuring it. */
#include "cmd/common/children/sample.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/sleep.h"
#include "base/text.h"
#include "cmd/common/children/process.h"
#include "cmd/common/children/spawn.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT, ERRORS, SIGNALS, WATCHED };
enum { CHUNK = 65536, CHUNKS_IN_A_PIPE = 16 };

struct child {
    pid_t pid;
    struct pollfd watched[WATCHED];
    struct metric_reader readers[2], result;
    char last_errors[240];
    int status;
    struct rusage usage;
};

/* Signals belong to the process, and so does this. */
static int signals, interruption;
static sigset_t first_mask;

int sample_interruption(void)
{
    return interruption;
}

int sample_begin(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < LL_COUNT(endings); i++) {
        struct sigaction action;
        if (!sigaction(endings[i], NULL, &action) && action.sa_handler != SIG_IGN)
            sigaddset(&set, endings[i]);
    }
    signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0)
        return ll_fail(errno, "cannot watch for signals: %s", strerror(errno));
    sigprocmask(SIG_BLOCK, &set, &first_mask);
    /* Orphans come here, so that the end of their group does not hang on a container's init. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return 0;
}

void sample_end(void)
{
    close(signals);
    sigprocmask(SIG_SETMASK, &first_mask, NULL);
}

/* Returns 0 or a positive errno. */
static int spawn(struct child *child, const struct sample_request *request)
{
    bool reads_output = request->metric || request->result;
    int error = 0, ends[2][2] = {{-1, LL_NO_STREAM}, {-1, LL_NO_STREAM}};
    for (int i = reads_output ? OUTPUT : ERRORS; !error && i <= ERRORS; i++) {
        if (pipe2(ends[i], O_CLOEXEC) || fcntl(ends[i][0], F_SETFL, O_NONBLOCK))
            error = errno;
        child->watched[i].fd = ends[i][0];
    }
    struct ll_spawn how = {.command = request->command,
                           .environment = request->environment,
                           .streams = {LL_NO_STREAM, ends[OUTPUT][1], ends[ERRORS][1]},
                           .mask = &first_mask,
                           .own_group = true};
    error = error ? error : ll_spawn(&how, &child->pid);
    for (int i = OUTPUT; i <= ERRORS; i++)
        if (ends[i][1] >= 0)
            close(ends[i][1]);
    return error;
}

static void keep_last_errors(struct child *child, const char *bytes, size_t size)
{
    size_t room = sizeof child->last_errors - 1, had = strlen(child->last_errors);
    size_t taken = size < room ? size : room, kept = had < room - taken ? had : room - taken;
    memmove(child->last_errors, child->last_errors + had - kept, kept);
    for (size_t i = 0; i < taken; i++) {
        char c = bytes[size - taken + i];
        child->last_errors[kept + i] = (char)((unsigned char)c < ' ' ? ' ' : c);
    }
    child->last_errors[kept + taken] = '\0';
}

/* Returns whether there was anything to read. */
static bool read_stream(struct child *child, int stream)
{
    char chunk[CHUNK];
    int *fd = &child->watched[stream].fd;
    ssize_t got = *fd < 0 ? -1 : read(*fd, chunk, sizeof chunk);
    if (got == 0) {
        close(*fd);
        *fd = -1;
    }
    if (got <= 0)
        return false;
    if (child->readers[stream].metric)
        metric_feed(&child->readers[stream], chunk, (size_t)got);
    if (stream == OUTPUT && child->result.metric)
        metric_feed(&child->result, chunk, (size_t)got);
    if (stream == ERRORS)
        keep_last_errors(child, chunk, (size_t)got);
    return true;
}

/* Returns 0 as soon as the child has ended, -EINTR or -ETIMEDOUT. */
static int follow(struct child *child, int64_t deadline)
{
    for (int64_t now; (now = ll_now()) < deadline;) {
        struct timespec left = ll_timespec(deadline - now);
        ppoll(child->watched, WATCHED, &left, NULL);
        for (struct signalfd_siginfo info; read(signals, &info, sizeof info) == sizeof info;) {
            if (info.ssi_signo != SIGCHLD) {
                interruption = (int)info.ssi_signo;
                return -EINTR;
            }
        }
        if (wait4(child->pid, &child->status, WNOHANG, &child->usage) == child->pid)
            return 0;
        read_stream(child, OUTPUT);
        read_stream(child, ERRORS);
    }
    return -ETIMEDOUT;
}

static bool group_is_gone(pid_t group)
{
    while (waitpid(-group, NULL, WNOHANG) > 0)
        continue;
    return kill(-group, 0) != 0;
}

/* Whatever stayed behind would take processor time from the next run. */
static void end_group(pid_t group)
{
    static const int steps[] = {SIGTERM, SIGKILL};
    for (size_t i = 0; i < LL_COUNT(steps) && !group_is_gone(group); i++) {
        kill(-group, steps[i]);
        kill(-group, SIGCONT);
        for (int64_t deadline = ll_now() + LL_TIME_TO_TERMINATE;
             !group_is_gone(group) && ll_now() < deadline;)
            ll_sleep_until(LL_SLEEP_AUTO, ll_now() + LL_MS);
    }
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static int judge(struct child *child, int followed, int64_t timeout)
{
    const char *said = ll_trim(child->last_errors), *colon = *said ? ": " : "";
    if (followed == -EINTR)
        return ll_fail(EINTR, "was interrupted");
    if (followed)
        return ll_fail(ETIMEDOUT, "was still running after %s (see --timeout)%s%s",
                       ll_time_label(timeout).text, colon, said);
    return ll_process_ending(child->status, said);
}

static int measure(struct child *child, const struct sample_request *request, struct sample *sample)
{
    int64_t start = ll_now();
    int error = spawn(child, request);
    if (error)
        return ll_fail(error, "could not be started: %s", strerror(error));
    int followed = follow(child, start + request->timeout);
    double wall = ll_seconds(ll_now() - start);
    end_group(child->pid);
    for (int stream = OUTPUT; stream <= ERRORS; stream++)
        for (int i = 0; i < CHUNKS_IN_A_PIPE && read_stream(child, stream); i++)
            continue;
    *sample = (struct sample){wall, wall, seconds_of(child->usage.ru_utime),
                              seconds_of(child->usage.ru_stime), ""};
    if (request->result) {
        metric_feed(&child->result, "\n", 1);
        memcpy(sample->result, child->result.match, sizeof sample->result);
    }
    int status = judge(child, followed, request->timeout);
    if (status || !request->metric)
        return status;
    return metric_value(&child->readers[OUTPUT], &child->readers[ERRORS], &sample->value);
}

int sample_take(const struct sample_request *request, struct sample *sample)
{
    struct child child = {.watched = {{-1, POLLIN, 0}, {-1, POLLIN, 0}, {signals, POLLIN, 0}},
                          .readers = {{.metric = request->metric}, {.metric = request->metric}},
                          .result = {.metric = request->result}};
    int status = measure(&child, request, sample);
    for (int i = OUTPUT; i <= ERRORS; i++)
        if (child.watched[i].fd >= 0)
            close(child.watched[i].fd);
    return status;
}
