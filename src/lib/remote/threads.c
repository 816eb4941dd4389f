/* The layer that lets several threads share a transport, one of which may only serve peers. */
#include "lib/remote/transport.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/sleep.h"
#include "engine/policy/remote.h"
#include "lib/remote/wait.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

struct shared {
    struct ll_transport transport;
    struct ll_transport *inner;
    pthread_mutex_t lock;
    pthread_t server;
    atomic_bool serving;
    atomic_bool in_barrier; /* which answers peers itself */
};

#define DEFINE_LOCKED(name, parameters, ...)                                      \
    static int name parameters                                                    \
    {                                                                             \
        struct shared *shared = (struct shared *)transport;                       \
        struct ll_transport *inner = shared->inner;                               \
        pthread_mutex_lock(&shared->lock);                                        \
        int status = inner->ops->name ? inner->ops->name(__VA_ARGS__) : -ENOTSUP; \
        pthread_mutex_unlock(&shared->lock);                                      \
        return status;                                                            \
    }

DEFINE_LOCKED(update,
              (struct ll_transport * transport, int op, int rank, uint64_t offset, uint64_t value,
               int width),
              inner, op, rank, offset, value, width)
DEFINE_LOCKED(fetch,
              (struct ll_transport * transport, struct ll_fetch request, uint64_t offset,
               uint64_t value, void *old),
              inner, request, offset, value, old)
DEFINE_LOCKED(copy, (struct ll_transport * transport, const struct ll_copy *request), inner,
              request)
DEFINE_LOCKED(fence, (struct ll_transport * transport), inner)
DEFINE_LOCKED(quiet, (struct ll_transport * transport), inner)
DEFINE_LOCKED(barrier, (struct ll_transport * transport), inner)
DEFINE_LOCKED(progress, (struct ll_transport * transport), inner)
DEFINE_LOCKED(descriptor, (struct ll_transport * transport), inner)

struct locked_poll {
    struct shared *shared;
    int (*poll)(void *context);
    void *context;
};

static int poll_under_lock(void *context)
{
    const struct locked_poll *locked = context;
    pthread_mutex_lock(&locked->shared->lock);
    int found = locked->poll(locked->context);
    pthread_mutex_unlock(&locked->shared->lock);
    return found;
}

int ll_threads_await_ranks(struct ll_transport *backend, int (*poll)(void *context), void *context,
                           int64_t timeout)
{
    struct shared *shared = (struct shared *)backend->locker;
    if (!shared)
        return ll_remote_wait(backend, poll, context, timeout);
    shared->in_barrier = true;
    pthread_mutex_unlock(&shared->lock);
    int status = ll_remote_wait(&shared->transport, poll_under_lock,
                                &(struct locked_poll){shared, poll, context}, timeout);
    pthread_mutex_lock(&shared->lock);
    shared->in_barrier = false;
    return status;
}

/* Stands aside for a barrier, which would sleep on if this thread took the event that it awaits. */
static int serve_once(struct shared *shared)
{
    while (shared->in_barrier)
        ll_sleep_until(LL_SLEEP_AUTO, ll_now() + LL_LONGEST_SERVER_NAP);
    return progress(&shared->transport);
}

/* An error ends the service; the program hears of it from its own next call. */
static void *serve_peers(void *context)
{
    struct shared *shared = context;
    int64_t last_asked = ll_now();
    for (int asked; shared->serving && (asked = serve_once(shared)) >= 0;) {
        int64_t now = ll_now();
        if (asked)
            last_asked = now;
        else if (ll_remote_block(&shared->transport, LL_FOREVER) < 0)
            ll_sleep_until(LL_SLEEP_AUTO, now + ll_server_nap(now - last_asked));
    }
    return NULL;
}

static int close_shared(struct ll_transport *transport, int status)
{
    struct shared *shared = (struct shared *)transport;
    if (atomic_exchange(&shared->serving, false))
        pthread_join(shared->server, NULL);
    status = shared->inner->ops->close(shared->inner, status);
    pthread_mutex_destroy(&shared->lock);
    free(shared);
    return status;
}

static const struct ll_transport_ops ops = {.update = update,
                                            .fetch = fetch,
                                            .copy = copy,
                                            .fence = fence,
                                            .quiet = quiet,
                                            .barrier = barrier,
                                            .progress = progress,
                                            .descriptor = descriptor,
                                            .close = close_shared};

/* The thread blocks all signals, which belong to the program's own. */
static int start_server(struct shared *shared)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    shared->serving = true;
    int code = pthread_create(&shared->server, NULL, serve_peers, shared);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!code)
        return 0;
    shared->serving = false;
    return ll_fail(code, "cannot start the thread that serves peers: %s", strerror(code));
}

int ll_threads_wrap(struct ll_transport **transport, bool serve)
{
    struct shared *shared = calloc(1, sizeof *shared);
    if (!shared)
        return ll_fail(ENOMEM, "no memory for a remote");
    shared->inner = *transport;
    shared->transport = **transport;
    shared->transport.ops = &ops;
    pthread_mutex_init(&shared->lock, NULL);
    *transport = &shared->transport;
    return serve ? start_server(shared) : 0;
}
