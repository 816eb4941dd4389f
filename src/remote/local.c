/* The back end for one host: all regions in one shared mapping, and the processor's atomics. */
#include "remote/local.h"

#include "core/clock.h"
#include "core/error.h"
#include "core/text.h"
#include "remote/launch/meeting.h"
#include "remote/wait.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LOOK_FOR_THE_DEAD_EVERY (100 * LL_MS)
/* Each region is followed by a cache line that counts the barriers its rank has entered. */
enum { LINE = 64 };

static int update(struct ll_transport *transport, int op, int rank, uint64_t offset, uint64_t value,
                  int width)
{
    void *word = ll_local_place((struct ll_local *)transport, rank, offset);
    ll_processor_atomic(op, width, word, value, 0);
    return 0;
}

static int fetch(struct ll_transport *transport, struct ll_fetch request, uint64_t offset,
                 uint64_t value, void *old)
{
    void *word = ll_local_place((struct ll_local *)transport, request.rank, offset);
    uint64_t expected = request.op == LL_COMPARE_SWAP ? ll_load_word(old, request.width) : 0;
    ll_store_word(old, ll_processor_atomic(request.op, request.width, word, value, expected),
                  request.width);
    return 0;
}

static int quiet(struct ll_transport *transport)
{
    (void)transport;
    atomic_thread_fence(memory_order_seq_cst);
    return 0;
}

static int copy(struct ll_transport *transport, const struct ll_copy *request)
{
    void *place = ll_local_place((struct ll_local *)transport, request->rank, request->offset);
    if (request->put)
        memmove(place, request->buffer, request->bytes);
    else
        memmove(request->buffer, place, request->bytes);
    return request->wait ? quiet(transport) : 0;
}

static _Atomic uint64_t *barriers_of(const struct ll_local *local, int rank)
{
    return (_Atomic uint64_t *)ll_local_place(local, rank, local->stride - LINE);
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
static int check_the_missing(const struct ll_local *local, int first)
{
    for (int rank = first; rank < local->transport.ranks; rank++) {
        const _Atomic uint64_t *entered = barriers_of(local, rank);
        /* It may come and end between the first two questions. */
        if (*entered < local->barriers && is_dead(local->pids[rank]) && *entered < local->barriers)
            return ll_fail(ECONNRESET, "rank %d has ended", rank);
    }
    return 0;
}

static int barrier(struct ll_transport *transport)
{
    struct ll_local *local = (struct ll_local *)transport;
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

static void close_local(struct ll_transport *transport, bool together)
{
    (void)together;
    struct ll_local *local = (struct ll_local *)transport;
    if (local->memory)
        munmap(local->memory, local->stride * transport->ranks);
    free(local->pids);
    free(local);
}

static const struct ll_transport_ops ops = {.update = update,
                                            .fetch = fetch,
                                            .copy = copy,
                                            .fence = quiet,
                                            .quiet = quiet,
                                            .barrier = barrier,
                                            .progress = progress,
                                            .close = close_local};

static int map(struct ll_local *local, int fd)
{
    size_t bytes = local->stride * local->transport.ranks;
    void *memory = MAP_FAILED;
    if (fd >= 0 && ftruncate(fd, (off_t)bytes) == 0)
        memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return ll_fail(errno, "cannot share %zu bytes of memory: %s", bytes, strerror(errno));
    local->memory = memory;
    local->transport.region = ll_local_place(local, local->transport.rank, 0);
    return 0;
}

/* The memory is a nameless file of rank 0's, which the others open through /proc. */
static int share(struct ll_local *local, const struct ll_meeting *meeting)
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
    struct ll_local *local = calloc(1, sizeof *local);
    if (!local)
        return ll_fail(ENOMEM, "no memory for a remote");
    local->stride = (options->region_bytes + LINE - 1) / LINE * LINE + LINE;
    local->transport = (struct ll_transport){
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
        close_local(&local->transport, false);
    else
        *transport = &local->transport;
    return status;
}
