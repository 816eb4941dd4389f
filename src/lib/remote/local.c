/* The back end for one host: all regions in one shared mapping, and a barrier there. */
#include "lib/remote/direct.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "lib/remote/launch/meeting.h"
#include "lib/remote/wait.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LOOK_FOR_THE_DEAD_EVERY (100 * LL_MS)
/* Each region is followed by a cache line that counts the barriers its rank has entered. */
enum { LINE = 64 };

struct local {
    struct ll_direct direct;
    char *memory;
    size_t stride; /* from one rank's region to the next */
    pid_t *pids;
    uint64_t barriers;
};

static _Atomic uint64_t *barriers_of(const struct local *local, int rank)
{
    return (_Atomic uint64_t *)ll_direct_place(&local->direct.transport, rank,
                                               local->stride - LINE);
}

/* kill() would count a process that nobody has reaped yet as alive. */
static bool is_dead(pid_t pid)
{
    char path[64], text[256];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    ssize_t length = ll_read_text(path, text, sizeof text);
    if (length < 0)
        return length == -ENOENT || length == -ESRCH;
    const char *name_end = strrchr(text, ')');
    return name_end && (name_end[2] == 'Z' || name_end[2] == 'X');
}

struct arrival {
    const _Atomic uint64_t *barriers;
    uint64_t wanted;
};

static int poll_arrival(void *context)
{
    const struct arrival *arrival = context;
    return *arrival->barriers >= arrival->wanted ? LL_POLL_DONE : LL_POLL_IDLE;
}

/* The rank being waited for may be merely late, while a further one will never come. */
static int check_the_missing(const struct local *local, int first)
{
    for (int rank = first; rank < local->direct.transport.ranks; rank++) {
        const _Atomic uint64_t *entered = barriers_of(local, rank);
        /* It may come and end between the first two questions. */
        if (*entered < local->barriers && is_dead(local->pids[rank]) && *entered < local->barriers)
            return ll_fail(ECONNRESET, "rank %d has ended", rank);
    }
    return 0;
}

static int barrier(struct ll_transport *transport)
{
    struct local *local = (struct local *)transport;
    *barriers_of(local, transport->rank) = ++local->barriers;
    for (int rank = 0; rank < transport->ranks; rank++) {
        struct arrival arrival = {barriers_of(local, rank), local->barriers};
        while (ll_threads_await_ranks(transport, poll_arrival, &arrival, LOOK_FOR_THE_DEAD_EVERY))
            if (check_the_missing(local, rank))
                return -ECONNRESET;
    }
    return 0;
}

static int progress(struct ll_transport *transport)
{
    (void)transport;
    return 0;
}

static int close_local(struct ll_transport *transport, int status)
{
    struct local *local = (struct local *)transport;
    if (local->memory)
        munmap(local->memory, local->stride * transport->ranks);
    free(local->direct.regions);
    free(local->pids);
    free(local);
    return status;
}

static const struct ll_transport_ops ops = {LL_DIRECT_OPS, .barrier = barrier, .progress = progress,
                                            .close = close_local};

static int map(struct local *local, int fd)
{
    struct ll_direct *direct = &local->direct;
    size_t bytes = local->stride * direct->transport.ranks;
    void *memory = MAP_FAILED;
    if (fd >= 0 && ftruncate(fd, (off_t)bytes) == 0)
        memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return ll_fail(errno, "cannot share %zu bytes of memory: %s", bytes, strerror(errno));
    local->memory = memory;
    int status = ll_direct_allocate(direct);
    if (status)
        return status;
    for (int rank = 0; rank < direct->transport.ranks; rank++)
        direct->regions[rank] = local->memory + rank * local->stride;
    direct->transport.region = direct->regions[direct->transport.rank];
    return 0;
}

/* The memory is a nameless file of rank 0's, which the others open through /proc. */
static int share(struct local *local, const struct ll_meeting *meeting)
{
    int fd = meeting->rank ? -1 : memfd_create("lull-remote", MFD_CLOEXEC), *fds;
    int status = ll_meeting_gather(meeting, &(pid_t){getpid()}, sizeof(pid_t), &local->pids);
    if (!status && !(status = ll_meeting_gather(meeting, &fd, sizeof fd, &fds))) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)local->pids[0], fds[0]);
        free(fds);
        if (meeting->rank)
            fd = open(path, O_RDWR | O_CLOEXEC);
        status = ll_meeting_agree(meeting, map(local, fd));
    }
    if (fd >= 0)
        close(fd);
    return status;
}

int ll_local_open(const struct lull_remote_options *options, const struct ll_meeting *meeting,
                  struct ll_transport **transport)
{
    if (!meeting->one_host)
        return ll_fail(ENOTSUP, "shared memory cannot reach ranks on other hosts");
    struct local *local = calloc(1, sizeof *local);
    if (!local)
        return ll_fail(ENOMEM, "no memory for a remote");
    local->stride = (options->region_bytes + LINE - 1) / LINE * LINE + LINE;
    local->direct.transport = (struct ll_transport){
        .ops = &ops,
        .rank = meeting->rank,
        .ranks = meeting->ranks,
        .timeout = options->timeout_ns,
        .unattended = true,
        .thread_safe = true,
        .info = {.api = LULL_OVER_LOCAL, .provider = "shared memory", .window = 1},
    };
    int status = share(local, meeting);
    if (status)
        return close_local(&local->direct.transport, status);
    *transport = &local->direct.transport;
    return 0;
}
