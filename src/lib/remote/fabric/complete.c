/* Making progress on libfabric, learning what has completed, and what has failed. */
#include "lib/remote/fabric/fabric.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "lib/remote/fabric/guard.h"
#include "lib/remote/wait.h"

#include <stdio.h>

#define GATHERING_TIME (3 * LL_US)
#define ANSWERING_TIME (1 * LL_US)
enum { POLLS_FOR_A_FULL_ONE = 16, POLLS_FOR_AN_OPERATION = 8, BRIEF_POLLS = 128 };
enum { REQUESTS_IN_A_STREAM = 3, ANSWERS_IN_A_STREAM = 16 };

int ll_fabric_fail(struct ll_fabric *fabric, int status)
{
    if (!fabric->failure) {
        fabric->failure = status;
        snprintf(fabric->failure_text, sizeof fabric->failure_text, "%s", lull_error());
        if (ll_fabric_close_endpoint(fabric, 0)) {
            size_t used = strlen(fabric->failure_text);
            snprintf(fabric->failure_text + used, sizeof fabric->failure_text - used, "; then %s",
                     lull_error());
        }
        /* Sends every later operation down the slow path, which reports the failure. */
        fabric->in_flight = fabric->transport.info.window;
    }
    return ll_fabric_failed(fabric);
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

static ssize_t take_entries(void *queue)
{
    struct fi_cq_entry entries[64];
    return fi_cq_read(queue, entries, LL_COUNT(entries));
}

static ssize_t take_count(void *counter)
{
    return (ssize_t)fi_cntr_read(counter);
}

static int read_counter(struct ll_fabric *fabric, struct fid_cntr *counter, uint64_t *count)
{
    ssize_t result = ll_guard_call(fabric, NULL, take_count, counter);
    if (result < 0)
        return (int)result;
    *count = result;
    return 0;
}

/* Returns the number of entries. */
static int read_queue(struct ll_fabric *fabric)
{
    ssize_t count = ll_guard_call(fabric, NULL, take_entries, fabric->queue);
    if (count == -FI_EAVAIL)
        return report_queue_error(fabric);
    if (count < 0 && count != -FI_EAGAIN)
        return ll_fabric_fail(fabric, ll_fabric_check(fabric, "fi_cq_read", count));
    if (count > 0)
        fabric->entries.completed += count;
    return count > 0 ? (int)count : 0;
}

/* Reading any counter or the queue makes progress, so the one that is being waited for will do.
 * The rest, such as the queue for its errors, are read now and then. */
static bool is_full_poll(struct ll_fabric *fabric)
{
    return ++fabric->polls % POLLS_FOR_A_FULL_ONE == 0;
}

int ll_fabric_progress(struct ll_transport *transport)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    if (fabric->failure)
        return ll_fabric_failed(fabric);
    bool only_serving = fabric->requests && ll_fabric_awaited(fabric) <= 0;
    int entries = only_serving && !is_full_poll(fabric) ? 0 : read_queue(fabric);
    if (entries || !fabric->requests)
        return entries < 0 ? entries : entries > 0;
    uint64_t before = fabric->seen_requests;
    int status = read_counter(fabric, fabric->requests, &fabric->seen_requests);
    if (status)
        return status;
    if (fabric->seen_requests - before >= REQUESTS_IN_A_STREAM)
        ll_guard_stand_back(GATHERING_TIME);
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

static bool awaits_a_stream(const struct ll_fabric *fabric)
{
    return fabric->shares_locks && ll_fabric_awaited(fabric) >= ANSWERS_IN_A_STREAM;
}

static int poll_completions(void *context)
{
    struct ll_fabric *fabric = context;
    int64_t before = ll_fabric_awaited(fabric);
    int moving = 0;
    if (is_full_poll(fabric))
        moving = ll_fabric_progress(&fabric->transport);
    else if (ll_fabric_due(&fabric->entries) > 0)
        moving = read_queue(fabric);
    if (moving >= 0 && ll_fabric_due(&fabric->counts) > 0)
        read_counter(fabric, fabric->counter, &fabric->counts.completed);
    if (fabric->failure)
        return ll_fabric_failed(fabric);
    if (ll_fabric_awaited(fabric) <= 0)
        return LL_POLL_DONE;
    if (awaits_a_stream(fabric))
        ll_guard_stand_back(ANSWERING_TIME);
    return moving || ll_fabric_awaited(fabric) != before ? LL_POLL_MOVING : LL_POLL_IDLE;
}

/* Most answers come within these few polls, which share one guard. A fault ends them, and the full
 * wait then meets it again. */
static ssize_t poll_briefly(void *context)
{
    struct ll_fabric *fabric = context;
    for (int poll = 0; poll < BRIEF_POLLS && ll_fabric_awaited(fabric) > 0; poll++) {
        if (ll_fabric_due(&fabric->counts) > 0) {
            fabric->counts.completed = fi_cntr_read(fabric->counter);
            continue;
        }
        ssize_t count = take_entries(fabric->queue);
        if (count < 0 && count != -FI_EAGAIN)
            break;
        fabric->entries.completed += count > 0 ? count : 0;
    }
    return 0;
}

int ll_fabric_await_completions(struct ll_fabric *fabric)
{
    bool brief = fabric->shares_locks && fabric->selective && !awaits_a_stream(fabric);
    if (brief && ll_guard_call(fabric, NULL, poll_briefly, fabric))
        return ll_fabric_failed(fabric);
    return ll_fabric_awaited(fabric) <= 0 ? 0 : ll_fabric_await(fabric, poll_completions, fabric);
}
