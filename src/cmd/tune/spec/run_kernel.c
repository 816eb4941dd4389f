/* The tuner's side of the worker: start it, wait for its answers, and replace it when it fails. */
#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "cmd/common/children/spawn.h"
#include "cmd/tune/spec/runner.h"
#include "cmd/tune/spec/worker.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define USUAL_TIMEOUT (10 * LL_S)
/* For the stages that are not the kernel's run: opening the device, compiling, copying. */
#define PATIENCE (300 * LL_S)

struct supervisor {
    struct kernel kernel;
    const char *device;
    int64_t timeout;
    pid_t pid; /* 0 while there is no worker */
    int channel;
    bool needs_reference;
    struct worker_reply reply;
};

/* Returns the worker's wait status. */
static int stop_worker(struct supervisor *supervisor)
{
    int status = 0;
    if (supervisor->pid) {
        kill(supervisor->pid, SIGKILL);
        waitpid(supervisor->pid, &status, 0);
        close(supervisor->channel);
        supervisor->pid = 0;
    }
    return status;
}

/* Returns 0, or else stops the worker and returns -ETIMEDOUT or -ECHILD. */
static int receive(struct supervisor *supervisor, int64_t patience)
{
    struct pollfd channel = {supervisor->channel, POLLIN, 0};
    struct timespec limit = ll_timespec(patience);
    bool in_time = TEMP_FAILURE_RETRY(ppoll(&channel, 1, &limit, NULL)) > 0;
    if (in_time && recv(channel.fd, &supervisor->reply, sizeof supervisor->reply, 0) ==
                       sizeof supervisor->reply)
        return 0;
    int status = stop_worker(supervisor);
    if (!in_time)
        return ll_fail(ETIMEDOUT, "the worker did not answer in %s", ll_time_label(patience).text);
    if (WIFSIGNALED(status))
        return ll_fail(ECHILD, "the worker crashed: %s", strsignal(WTERMSIG(status)));
    return ll_fail(ECHILD, "the worker exited with status %d", WEXITSTATUS(status));
}

/* What a kernel prints must not mix with the results. */
static _Noreturn void become_worker(const struct supervisor *supervisor, int channel)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(STDERR_FILENO, STDOUT_FILENO);
    worker_serve(channel, &supervisor->kernel, supervisor->device, supervisor->timeout);
}

static int start_worker(struct supervisor *supervisor)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return ll_fail(errno, "cannot start a worker: %s", strerror(errno));
    fflush(NULL);
    pid_t pid = ll_fork(SIGKILL); /* A hanging kernel must not outlive the tuner. */
    int error = errno;
    if (pid <= 0)
        close(ends[0]);
    if (!pid)
        become_worker(supervisor, ends[1]);
    close(ends[1]);
    if (pid < 0)
        return ll_fail(error, "cannot start a worker: %s", strerror(error));
    supervisor->pid = pid;
    supervisor->channel = ends[0];
    int status = receive(supervisor, PATIENCE);
    if (status || !supervisor->reply.status)
        return status;
    stop_worker(supervisor);
    return ll_fail(-supervisor->reply.status, "%s", supervisor->reply.error);
}

static int measure(void *context, const double *point, struct lull_sample *sample)
{
    struct supervisor *supervisor = context;
    int status = supervisor->pid ? 0 : start_worker(supervisor);
    if (status)
        return status;
    struct worker_request request = {.sets_reference = supervisor->needs_reference};
    memcpy(request.point, point, supervisor->kernel.spec->problem.width * sizeof *point);
    /* If the worker is gone, receive() says how. */
    send(supervisor->channel, &request, sizeof request, MSG_NOSIGNAL);
    if (receive(supervisor, PATIENCE))
        return sample_fail(sample, LULL_FAILED_TO_BUILD, "%s", lull_error());
    if (supervisor->reply.stage == WORKER_BUILT &&
        (status = receive(supervisor, PATIENCE + 2 * supervisor->timeout)))
        return sample_fail(sample, status == -ETIMEDOUT ? LULL_TIMED_OUT : LULL_FAILED_TO_RUN, "%s",
                           lull_error());
    *sample = supervisor->reply.sample;
    supervisor->needs_reference &= sample->outcome != LULL_MEASURED;
    if (supervisor->reply.broken)
        stop_worker(supervisor);
    return 0;
}

static int start(struct runner *runner)
{
    struct supervisor *supervisor = runner->context;
    const struct arguments *arguments = &supervisor->kernel.arguments;
    const struct lull_device_info *device = &supervisor->reply.device;
    signal(SIGCHLD, SIG_DFL);
    int status = start_worker(supervisor);
    runner->machine = arena_format(&supervisor->kernel.spec->problem.arena, "%s (%s)", device->name,
                                   device->driver);
    runner->check = arguments->has_reference ? CHECK_AGAINST_SPEC
                    : arguments->has_output  ? CHECK_AGAINST_POINT
                                             : CHECK_NOTHING;
    supervisor->needs_reference = runner->check == CHECK_AGAINST_POINT;
    return status;
}

static void close_supervisor(void *context)
{
    struct supervisor *supervisor = context;
    stop_worker(supervisor);
    kernel_free(&supervisor->kernel);
}

/* Whether `id` is a well-formed name of a device of the same API as `example`. */
static bool is_of_api(const char *id, const char *example)
{
    size_t length = strcspn(example, ":");
    int64_t number;
    return !strncasecmp(id, example, length) &&
           (!id[length] ||
            (id[length] == ':' && ll_parse_integer(id + length + 1, 0, INT32_MAX, &number)));
}

int runner_open_kernel(struct spec *spec, struct runner *runner)
{
    struct supervisor *supervisor = arena_take(&spec->problem.arena, 1, sizeof *supervisor);
    runner->context = supervisor;
    runner->start = start;
    runner->measure = measure;
    runner->close = close_supervisor;
    int status = kernel_read(spec, &supervisor->kernel);
    supervisor->device = runner->device ? runner->device : supervisor->kernel.device;
    supervisor->timeout = runner->timeout ? runner->timeout : USUAL_TIMEOUT;
    if (!status && !is_of_api(supervisor->device, supervisor->kernel.device))
        return ll_fail(EINVAL, "its Language needs a device such as %s, not '%.40s'",
                       supervisor->kernel.device, supervisor->device);
    return status;
}
