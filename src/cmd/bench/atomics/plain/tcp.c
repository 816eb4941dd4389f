/* The floor for TCP: one message for each update over loopback, and one answer for each window.
 * A thread at the far end of the connection applies them to the target's region. */
#include "cmd/bench/atomics/loop.h"

#include "base/error.h"
#include "base/sleep.h"
#include "lib/remote/direct.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

struct connection {
    int near, far;
    pthread_t applier;
};

static int tcp_error(void)
{
    return ll_fail(errno, "TCP over loopback: %s", strerror(errno));
}

/* Polls, as the libraries do. Returns the count of bytes, or 0 when the connection has ended. */
static size_t receive(int fd, void *buffer, size_t size)
{
    ssize_t got;
    while ((got = recv(fd, buffer, size, MSG_DONTWAIT)) < 0 && (errno == EAGAIN || errno == EINTR))
        ll_yield();
    return got < 0 ? 0 : (size_t)got;
}

static void *apply_updates(void *context)
{
    const struct loop *loop = context;
    const struct atomics_case *test = loop->test;
    int fd = ((struct connection *)loop->state)->far, in_window = 0;
    char *region = ll_direct_place(loop->remote->backend, loop->target, 0);
    struct step steps[256];
    for (size_t held = 0, got; (got = receive(fd, (char *)steps + held, sizeof steps - held));) {
        size_t whole = (held + got) / sizeof *steps;
        for (size_t i = 0; i < whole; i++) {
            ll_processor_atomic(test->op->op, test->width, region + steps[i].offset, steps[i].value,
                                0);
            if (++in_window == test->window) {
                in_window = 0;
                send(fd, "", 1, MSG_NOSIGNAL);
            }
        }
        held = (held + got) % sizeof *steps;
        memmove(steps, steps + whole, held);
    }
    return NULL;
}

static int connect_to_self(struct connection *connection)
{
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *address = (struct sockaddr *)&place;
    int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    bool failed = listener < 0 || (connection->near = socket(AF_INET, SOCK_STREAM, 0)) < 0 ||
                  bind(listener, address, sizeof place) || listen(listener, 1) ||
                  getsockname(listener, address, &(socklen_t){sizeof place}) ||
                  connect(connection->near, address, sizeof place) ||
                  (connection->far = accept(listener, NULL, NULL)) < 0 ||
                  setsockopt(connection->near, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) ||
                  setsockopt(connection->far, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    int status = failed ? tcp_error() : 0;
    close(listener);
    return status;
}

static void disconnect(struct connection *connection)
{
    close(connection->near);
    close(connection->far);
    free(connection);
}

static int start(struct loop *loop)
{
    struct connection *connection = loop->state = malloc(sizeof *connection);
    if (!connection)
        return tcp_error();
    connection->near = connection->far = -1;
    int status = connect_to_self(connection);
    if (!status && (errno = pthread_create(&connection->applier, NULL, apply_updates, loop)))
        status = tcp_error();
    if (status)
        disconnect(connection);
    return status;
}

static int post(struct loop *loop, const struct step *steps, int count)
{
    int fd = ((struct connection *)loop->state)->near;
    for (int i = 0; i < count; i++)
        if (TEMP_FAILURE_RETRY(send(fd, &steps[i], sizeof *steps, MSG_NOSIGNAL)) != sizeof *steps)
            return tcp_error();
    return 0;
}

static int wait(struct loop *loop)
{
    return receive(((struct connection *)loop->state)->near, &(char){0}, 1) ? 0 : tcp_error();
}

static void stop(struct loop *loop)
{
    struct connection *connection = loop->state;
    shutdown(connection->near, SHUT_WR);
    pthread_join(connection->applier, NULL);
    disconnect(connection);
}

static const char *cannot_run(const struct lull_remote *remote, const struct atomics_case *test)
{
    (void)remote;
    return test->op->kind == KIND_UPDATE ? NULL : "the TCP floor has only non-fetching updates";
}

const struct loop_ops plain_tcp_loop = {start, post, wait, stop, cannot_run};
