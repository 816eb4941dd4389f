/* Making progress on libfabric, learning what has completed, and what has failed. */
#include "remote/fabric/fabric.h"

#include "core/clock.h"
#include "core/error.h"
#include "core/text.h"
#include "remote/wait.h"

#include <stdio.h>

#define GATHERING_TIME (3 * LL_US)
enum { POLLS_FOR_A_FULL_ONE = 16, POLLS_FOR_AN_OPERATION = 8, REQUESTS_IN_A_STREAM = 3 };

int ll_fabric_fail(struct ll_fabric *fabric, int status)
{
    if (!fabric->failure) {
        fabric->failure = status;
        snprintf(fabric->failure_text, sizeof fabric->failure_text, "%s", lull_error());
        fi_close(&fabric->endpoint->fid);
        fabric->endpoint = NULL;
        /* Sends every later operation down the slow path, which reports the failure. */
        fabric->in_flight = fabric->transport.info.window;
    }
    return status;
}

int ll_fabric_failed(const struct ll_fabric *fabric)
{
    return ll_fail(-fabric->failure, "%s", fabric->failure_text);
}

static int report_queue_error(struct ll_fabric *fabric)
{
    struct fi_cq_err_entry entry = {0};
    char text[128] = "";
    if (fi_cq_readerr(fabric->queue, &entry, 0) != 1 || !entry.err)
        entry.err = FI_EOTHER;
    int status = ll_fabric_check(fabric, "an operation", entry.err);
    if (entry.prov_errno)
        status = ll_fail(
            -status, "%s; the provider's own code is %d (%s)", lull_error(), entry.prov_errno,
            fi_cq_strerror(fabric->queue, entry.prov_errno, entry.err_data, text, sizeof text));
    return ll_fabric_fail(fabric, status);
}

/* Returns the number of entries. Even with a counter it must be read, or they pile up. */
static int read_queue(struct ll_fabric *fabric)
{
    struct fi_cq_entry entries[64];
    ssize_t count = fi_cq_read(fabric->queue, entries, LL_COUNT(entries));
    if (count == -FI_EAVAIL)
        return report_queue_error(fabric);
    if (count < 0 && count != -FI_EAGAIN)
        return ll_fabric_fail(fabric, ll_fabric_check(fabric, "fi_cq_read", count));
    if (count > 0 && !fabric->counter)
        fabric->completed += count;
    return count > 0 ? (int)count : 0;
}

/* On shm, sender and receiver take one lock, so eager polling halves the rate of a stream. */
static void let_requests_gather(void)
{
    for (int64_t until = ll_now() + GATHERING_TIME; ll_now() < until;)
        ll_relax();
}

int ll_fabric_progress(struct ll_transport *transport)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    int entries = fabric->failure ? ll_fabric_failed(fabric) : read_queue(fabric);
    if (entries || !fabric->requests)
        return entries < 0 ? entries : entries > 0;
    uint64_t before = fabric->seen_requests;
    fabric->seen_requests = fi_cntr_read(fabric->requests);
    if (fabric->seen_requests - before >= REQUESTS_IN_A_STREAM)
        let_requests_gather();
    return fabric->seen_requests != before;
}

int ll_fabric_descriptor(struct ll_transport *transport)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    if (fabric->descriptor < 0 || fabric->failure)
        return -ENOTSUP;
    int code = fi_trywait(fabric->fabric, &(struct fid *){&fabric->queue->fid}, 1);
    return !code ? fabric->descriptor : code == -FI_EAGAIN ? -EAGAIN : -ENOTSUP;
}

int ll_fabric_await(struct ll_fabric *fabric, int (*poll)(void *), void *context)
{
    int64_t timeout = fabric->transport.timeout;
    /* The sockets provider moves one step for each poll, with nothing to show for it. */
    fabric->transport.polls_to_look = (int)fabric->in_flight * POLLS_FOR_AN_OPERATION;
    int status = ll_remote_wait(&fabric->transport, poll, context, timeout);
    fabric->transport.polls_to_look = 0;
    if (status != LL_WAIT_EXPIRED)
        return status;
    return ll_fabric_fail(fabric,
                          ll_fail(ETIMEDOUT, "%s: no answer within %s; rank %d was asked last",
                                  fabric->info->fabric_attr->prov_name, ll_time_label(timeout).text,
                                  fabric->last_rank));
}

/* Reading a counter or the queue makes progress, so while an answer is due one of them will do.
 * The rest, which tell of errors and of peers' requests, are read now and then. */
static int poll_completions(void *context)
{
    struct ll_fabric *fabric = context;
    uint64_t before = fabric->completed;
    int moving = 0;
    if (++fabric->polls % POLLS_FOR_A_FULL_ONE == 0)
        moving = ll_fabric_progress(&fabric->transport);
    else if (!fabric->counter || !fabric->selective)
        moving = read_queue(fabric);
    if (moving < 0)
        return moving;
    /* The counter may be done before the queue is drained. */
    if (fabric->counter && (fabric->selective || !moving))
        fabric->completed = fi_cntr_read(fabric->counter);
    if (fabric->completed >= fabric->expected)
        return LL_POLL_DONE;
    return moving || fabric->completed != before ? LL_POLL_MOVING : LL_POLL_IDLE;
}

int ll_fabric_await_completions(struct ll_fabric *fabric)
{
    return fabric->completed >= fabric->expected
               ? 0
               : ll_fabric_await(fabric, poll_completions, fabric);
}
