/* Waiting for peers, through the wait engine. */
#include "remote/wait.h"

#include "core/clock.h"
#include "job/self.h"
#include "wait/engine.h"

#include <errno.h>
#include <poll.h>

/* Another thread may take the event that would have ended the block. */
#define LONGEST_BLOCK (10 * LL_MS)
/* Most answers on one host come within these, which then cost no look at the clock. */
enum { FREE_POLLS = 32 };

int ll_remote_block(struct ll_transport *transport, int64_t until)
{
    int fd = transport->ops->descriptor ? transport->ops->descriptor(transport) : -ENOTSUP;
    if (fd < 0)
        return fd == -EAGAIN ? 1 : -ENOTSUP;
    struct timespec length = ll_timespec(ll_clamp(until - ll_now(), 0, LONGEST_BLOCK));
    return ppoll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, &length, NULL) > 0;
}

static bool never(void)
{
    return false;
}

struct resting {
    struct ll_transport *transport;
    struct ll_waiter waiter;
    bool drowsy; /* the engine has chosen to sleep, which a descriptor does better */
};

static void saw_traffic(struct resting *resting, int64_t now)
{
    ll_waiter_saw_progress(&resting->waiter, now);
    resting->drowsy = false;
}

static void rest(struct resting *resting, int64_t now)
{
    if (resting->drowsy || resting->transport->rest == LL_REST_BLOCK) {
        int woken = ll_remote_block(resting->transport, resting->waiter.deadline);
        if (woken >= 0) {
            int64_t woke = ll_now();
            resting->waiter.wait.given_back += woke - now;
            if (woken)
                saw_traffic(resting, woke);
            return;
        }
    }
    resting->drowsy = ll_waiter_pause(&resting->waiter) == LL_SLEEP;
}

static int wait_long(struct ll_transport *transport, int (*poll)(void *), void *context,
                     int64_t timeout)
{
    struct resting resting = {
        .transport = transport,
        .waiter = {.api = LL_API_LIBRARY,
                   .wait = {.on_peer = true},
                   .deadline = ll_now() + timeout,
                   .may_sleep = transport->rest == LL_REST_AWAKE ? never : NULL},
    };
    int found;
    ll_self_uses(LL_API_LIBRARY);
    while ((found = poll(context)) >= 0 && found != LL_POLL_DONE) {
        int64_t now = ll_now();
        if (now >= resting.waiter.deadline)
            break;
        if (found == LL_POLL_MOVING)
            saw_traffic(&resting, now);
        else
            rest(&resting, now);
    }
    ll_waiter_finish(&resting.waiter);
    return found < 0 ? found : found == LL_POLL_DONE ? 0 : LL_WAIT_EXPIRED;
}

int ll_remote_wait(struct ll_transport *transport, int (*poll)(void *context), void *context,
                   int64_t timeout)
{
    for (int i = transport->rest == LL_REST_BLOCK ? 0 : FREE_POLLS; i > 0; i--) {
        int found = poll(context);
        if (found < 0 || found == LL_POLL_DONE)
            return found < 0 ? found : 0;
    }
    return wait_long(transport, poll, context, timeout);
}
