/* NCCL's proxy threads, which yield between their polls while an operation is open.
 *
 * They also yield while data moves, so the yields alone show nothing. Over sockets, Lull sees each
 * send and receive, and so knows both that nothing moves and what to sleep on. Other transports are
 * polled through pointers of their own, and are left alone. */
#include "hook/runtimes/threads/threads.h"

#include "base/sleep.h"
#include "engine/policy/yielder.h"
#include "hook/loader/state.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

/* A few for each channel. Any further ones are looked at when a nap ends. */
enum { MOST_SOCKETS = 128 };

struct proxy {
    struct pollfd sockets[MOST_SOCKETS]; /* that had nothing in this pass */
    int count;
    bool moved;
    unsigned moves_of_helpers;
    int64_t idle_since, left_at, slept, counted_until, unreached_since;
};
static LL_THREAD_LOCAL struct proxy *proxy;

/* NCCL may leave the copying to further threads, which never yield. */
static _Atomic unsigned moves_of_helpers;

static ssize_t saw(int socket, short event, ssize_t result)
{
    bool empty = result < 0 && errno == EAGAIN;
    if (!proxy) {
        if (!empty)
            atomic_fetch_add_explicit(&moves_of_helpers, 1, memory_order_relaxed);
    } else if (!empty) {
        proxy->moved = true;
    } else if (proxy->count < MOST_SOCKETS) {
        proxy->sockets[proxy->count++] = (struct pollfd){.fd = socket, .events = event};
    }
    return result;
}

static ssize_t watch_recv(int socket, void *data, size_t size, int flags)
{
    return saw(socket, POLLIN, recv(socket, data, size, flags));
}

static ssize_t watch_send(int socket, const void *data, size_t size, int flags)
{
    return saw(socket, POLLOUT, send(socket, data, size, flags));
}

bool nccl_recognise(const struct object *object)
{
    static _Atomic uintptr_t watched;
    uintptr_t inside = object_function(object, "ncclGetVersion").start;
    if (!inside || ll_setting(LL_SET_DISABLE))
        return false;
    if (atomic_exchange(&watched, inside) != inside) {
        ll_import_redirect((const void *)inside, "recv", (void *)watch_recv);
        ll_import_redirect((const void *)inside, "send", (void *)watch_send);
    }
    ll_self_uses("NCCL");
    if (this_member)
        this_member->answered_for = true;
    return true;
}

static void nap(int64_t length, int64_t now)
{
    struct ll_tally *tally = &ll_self()->tally;
    ll_count(&tally->waits, !proxy->slept);
    ll_sleep_on(proxy->sockets, proxy->count, length);
    int64_t woke = ll_now();
    proxy->slept += woke - now;
    ll_count(&tally->waited, woke - ll_max(proxy->idle_since, proxy->counted_until));
    ll_count(&tally->given_back, woke - now);
    proxy->counted_until = woke;
}

static void note_unreached(int64_t now)
{
    if (now - proxy->idle_since < LL_YIELDER_NOTICED || proxy->unreached_since == proxy->idle_since)
        return;
    proxy->unreached_since = proxy->idle_since;
    LL_SELF_PASSED("NCCL's proxy polled no socket, so it may have had data to move");
}

enum hook_yield nccl_take_yield(void)
{
    if (!proxy && !hook_state_create(&proxy, sizeof *proxy, NULL))
        return HOOK_NOT_MINE;
    int64_t now = ll_now();
    unsigned moves = atomic_load_explicit(&moves_of_helpers, memory_order_relaxed);
    /* Between operations the thread sleeps by itself, for a time that shows as work. */
    if (proxy->moved || moves != proxy->moves_of_helpers ||
        ll_yielder_worked(now - proxy->left_at, 1, true)) {
        proxy->idle_since = now;
        proxy->slept = 0;
    }
    struct ll_rules rules = threads_rules();
    int64_t length = ll_proxy_nap(&rules, now - proxy->idle_since, proxy->slept);
    if (length && !proxy->count)
        note_unreached(now);
    if (length && proxy->count && !proxy->moved)
        nap(length, now);
    else
        ll_yield(); /* Here, so that another thread's time slice is not taken for work. */
    proxy->left_at = ll_now();
    proxy->moves_of_helpers = moves;
    proxy->moved = false;
    proxy->count = 0;
    return HOOK_PAUSED;
}
