/* Waiting for peers, through the wait engine. */
#include "lib/remote/wait.h"

#include "base/clock.h"
#include "engine/job/self.h"
#include "engine/policy/remote.h"
#include "engine/waiter.h"

#include <errno.h>
#include <poll.h>

enum { POLLS_BETWEEN_CLOCKS = 32 };

int ll_remote_block(struct ll_transport *transport, int64_t until)
{
    int fd = transport->ops->descriptor ? transport->ops->descriptor(transport) : -ENOTSUP;
    if (fd < 0)
        return fd == -EAGAIN ? 1 : -ENOTSUP;
    struct timespec length = ll_timespec(ll_clamp(until - ll_now(), 0, LL_LONGEST_BLOCK));
    return ppoll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, &length, NULL) > 0;
}

/* The engine's sleep is refused where peers would go unanswered, or a descriptor does it better. */
static LL_THREAD_LOCAL bool sleep_was_refused;

static bool refuse_sleep(void)
{
    sleep_was_refused = true;
    return false;
}

struct resting {
    struct ll_transport *transport;
    struct ll_waiter waiter;
};

static void rest(struct resting *resting, int64_t now)
{
    struct ll_transport *transport = resting->transport;
    struct ll_waiter *waiter = &resting->waiter;
    sleep_was_refused = transport->rest == LL_REST_BLOCK && waiter->may_sleep;
    if (!sleep_was_refused)
        ll_waiter_pause(waiter);
    if (!sleep_was_refused || transport->rest == LL_REST_AWAKE)
        return;
    int woken = ll_remote_block(transport, waiter->deadline);
    int64_t woke = ll_now();
    if (woken < 0)
        waiter->may_sleep = NULL;
    else
        waiter->given_back += woke - now;
    if (woken > 0)
        ll_waiter_saw_progress(waiter, woke);
}

static int wait_long(struct ll_transport *transport, int (*poll)(void *), void *context,
                     int64_t timeout)
{
    struct resting resting = {
        .transport = transport,
        .waiter = {.wait = {.on_peer = true},
                   .deadline = ll_now() + timeout,
                   .polls_to_look = transport->polls_to_look,
                   .may_sleep = refuse_sleep},
    };
    int found;
    ll_waiter_note_library();
    while ((found = poll(context)) >= 0 && found != LL_POLL_DONE) {
        int64_t now = ll_now();
        if (now >= resting.waiter.deadline)
            break;
        if (found == LL_POLL_MOVING)
            ll_waiter_saw_progress(&resting.waiter, now);
        else
            rest(&resting, now);
    }
    ll_waiter_finish(&resting.waiter);
    return found < 0 ? found : found == LL_POLL_DONE ? 0 : LL_WAIT_EXPIRED;
}

int ll_remote_wait(struct ll_transport *transport, int (*poll)(void *context), void *context,
                   int64_t timeout)
{
    int64_t spin_until = 0;
    for (unsigned polls = 1; transport->rest != LL_REST_BLOCK; polls++) {
        int found = poll(context);
        if (found < 0 || found == LL_POLL_DONE)
            return found < 0 ? found : 0;
        if (polls % POLLS_BETWEEN_CLOCKS == 0 && ll_free_spin_is_over(&spin_until, ll_now()))
            break;
    }
    return wait_long(transport, poll, context, timeout);
}
