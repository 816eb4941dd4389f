/* Programs that a measurement starts and talks to. */
#include "cmd/common/children/process.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/sleep.h"
#include "base/text.h"
#include "cmd/common/children/spawn.h"

#include <errno.h>
#include <lull/lull.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

int ll_process_start(struct ll_process_handle *process, char *const command[])
{
    /* A socket, because writing to one can be told not to raise SIGPIPE. */
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return ll_fail(errno, "cannot start %s: %s", command[0], strerror(errno));
    process->channel = ends[0];
    process->errors = memfd_create("errors", MFD_CLOEXEC);
    const char *slash = strrchr(command[0], '/');
    snprintf(process->name, sizeof process->name, "%s", slash ? slash + 1 : command[0]);

    struct ll_spawn spawn = {.command = command, .streams = {ends[1], ends[1], process->errors}};
    int error = ll_spawn(&spawn, &process->pid);
    close(ends[1]);
    if (!error)
        return 0;
    close(process->channel);
    close(process->errors);
    return ll_fail(error, "cannot run %s: %s", command[0], strerror(error));
}

int ll_process_send(struct ll_process_handle *process, const char *text)
{
    ssize_t length = (ssize_t)strlen(text);
    if (send(process->channel, text, (size_t)length, MSG_NOSIGNAL) != length)
        return ll_fail(EPIPE, "%s has stopped reading", process->name);
    return 0;
}

/* Returns the count of bytes, 0 at the end, or -ETIMEDOUT. */
static ssize_t read_by(int fd, char *buffer, size_t size, int64_t deadline)
{
    for (;;) {
        struct timespec left = ll_timespec(ll_max(0, deadline - ll_now()));
        int ready = ppoll(&(struct pollfd){fd, POLLIN, 0}, 1, &left, NULL);
        if (ready == 0)
            return -ETIMEDOUT;
        ssize_t got = ready > 0 ? read(fd, buffer, size) : -1;
        if (got >= 0 || errno != EINTR)
            return ll_max(got, 0);
    }
}

int ll_process_read_line(struct ll_process_handle *process, char *line, size_t size,
                         int64_t deadline)
{
    for (size_t used = 0;;) {
        char c = '\n';
        ssize_t got = read_by(process->channel, &c, 1, deadline);
        line[used] = '\0';
        if (got < 0)
            return ll_fail(ETIMEDOUT, "%s did not answer in time", process->name);
        if (got == 0)
            return ll_fail(EPIPE, "%s ended without an answer", process->name);
        if (c == '\n')
            return 0;
        if (used + 1 < size)
            line[used++] = c;
    }
}

static bool reap_by(pid_t pid, int *status, int64_t deadline)
{
    while (waitpid(pid, status, WNOHANG) == 0) {
        if (ll_now() >= deadline)
            return false;
        ll_sleep_until(LL_SLEEP_AUTO, ll_now() + LL_MS);
    }
    return true;
}

int ll_process_ending(int wait_status, const char *said)
{
    const char *colon = *said ? ": " : "";
    if (WIFSIGNALED(wait_status))
        return ll_fail(ECHILD, "was killed by signal %d%s%s", WTERMSIG(wait_status), colon, said);
    if (WEXITSTATUS(wait_status))
        return ll_fail(ECHILD, "exited with status %d%s%s", WEXITSTATUS(wait_status), colon, said);
    return 0;
}

int ll_process_finish(struct ll_process_handle *process, int64_t deadline)
{
    close(process->channel);
    int status = 0;
    bool in_time = reap_by(process->pid, &status, deadline);
    if (!in_time) {
        kill(process->pid, SIGTERM);
        if (!reap_by(process->pid, &status, ll_now() + LL_TIME_TO_TERMINATE)) {
            kill(process->pid, SIGKILL);
            waitpid(process->pid, &status, 0);
        }
    }
    char errors[300];
    errors[ll_max(0, pread(process->errors, errors, sizeof errors - 1, 0))] = '\0';
    close(process->errors);
    const char *said = ll_trim(errors), *colon = *said ? ": " : "";
    if (!in_time)
        return ll_fail(ETIMEDOUT, "%s ran out of time%s%s", process->name, colon, said);
    if (ll_process_ending(status, said))
        return ll_fail(ECHILD, "%s %s", process->name, lull_error());
    return 0;
}

int ll_process_capture(char *const command[], char *output, size_t size, int64_t timeout)
{
    struct ll_process_handle process;
    output[0] = '\0';
    int status = ll_process_start(&process, command);
    if (status)
        return status;
    shutdown(process.channel, SHUT_WR);
    int64_t deadline = ll_now() + timeout;
    char chunk[4096];
    size_t used = 0;
    for (ssize_t got; ll_now() < deadline &&
                      (got = read_by(process.channel, chunk, sizeof chunk, deadline)) > 0;) {
        size_t kept = (size_t)ll_min(got, (int64_t)(size - 1 - used));
        memcpy(output + used, chunk, kept);
        used += kept;
        output[used] = '\0';
    }
    return ll_process_finish(&process, deadline);
}
