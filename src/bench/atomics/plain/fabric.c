/* A plain loop on libfabric: post, retry when it is full, and spin until all has completed. */
#include "bench/atomics/loop.h"

#include "core/clock.h"
#include "core/error.h"
#include "core/sleep.h"
#include "remote/fabric/fabric.h"

enum { POLLS_BETWEEN_YIELDS = 4096 };

struct spin {
    unsigned polls;
    int64_t since;
};

static int poll_once(struct ll_fabric *fabric, struct spin *spin)
{
    struct fi_cq_entry entries[64];
    ssize_t count = fi_cq_read(fabric->queue, entries, LL_COUNT(entries));
    if (count < 0 && count != -FI_EAGAIN) /* the engine words the error */
        return ll_negative(-ll_fabric_progress(&fabric->transport));
    if (fabric->counter)
        fabric->completed = fi_cntr_read(fabric->counter);
    else if (count > 0)
        fabric->completed += count;
    if (++spin->polls % POLLS_BETWEEN_YIELDS)
        return 0;
    ll_yield();
    spin->since = spin->since ? spin->since : ll_now();
    if (ll_now() - spin->since < fabric->transport.timeout)
        return 0;
    return ll_fabric_fail(fabric, ll_fail(ETIMEDOUT, "the target does not answer"));
}

static ssize_t copy(const struct loop *loop, const struct ll_fabric *fabric)
{
    const struct ll_fabric_peer *peer = &fabric->peers[loop->target];
    size_t bytes = loop->test->bytes;
    if (loop->test->op->kind == KIND_GET)
        return fi_read(fabric->endpoint, loop->buffer, bytes, NULL, peer->address, peer->base,
                       peer->key, NULL);
    struct fi_msg_rma message = {.msg_iov = &(struct iovec){loop->buffer, bytes},
                                 .iov_count = 1,
                                 .addr = peer->address,
                                 .rma_iov = &(struct fi_rma_iov){peer->base, bytes, peer->key},
                                 .rma_iov_count = 1};
    return fi_writemsg(fabric->endpoint, &message,
                       FI_DELIVERY_COMPLETE | fabric->info->tx_attr->op_flags);
}

/* An operand is the step's value itself, whose low half comes first. */
static inline ssize_t try_step(const struct loop *loop, const struct ll_fabric *fabric,
                               const struct step *step, void *old)
{
    static const uint64_t zero;
    const struct ll_fabric_peer *peer = &fabric->peers[loop->target];
    enum fi_datatype type = ll_fabric_type(loop->test->width);
    enum fi_op op = ll_fabric_ops[loop->test->op->op];
    uint64_t place = peer->base + step->offset;
    switch (loop->test->op->kind) {
    case KIND_UPDATE:
        if (fabric->inject)
            return fi_inject_atomic(fabric->endpoint, &step->value, 1, peer->address, place,
                                    peer->key, type, op);
        return fi_atomicmsg(
            fabric->endpoint,
            &(struct fi_msg_atomic){.msg_iov = &(struct fi_ioc){(void *)&step->value, 1},
                                    .iov_count = 1,
                                    .addr = peer->address,
                                    .rma_iov = &(struct fi_rma_ioc){place, 1, peer->key},
                                    .rma_iov_count = 1,
                                    .datatype = type,
                                    .op = op},
            fabric->selective ? 0 : FI_COMPLETION);
    case KIND_FETCH:
        return fi_fetch_atomic(fabric->endpoint, &step->value, 1, NULL, old, NULL, peer->address,
                               place, peer->key, type, op, NULL);
    case KIND_COMPARE_SWAP:
        return fi_compare_atomic(fabric->endpoint, &step->value, 1, NULL, &zero, NULL, old, NULL,
                                 peer->address, place, peer->key, type, FI_CSWAP, NULL);
    default:
        return copy(loop, fabric);
    }
}

static int post(struct loop *loop, const struct step *steps, int count)
{
    struct ll_fabric *fabric = (struct ll_fabric *)loop->remote->backend;
    struct spin spin = {0};
    for (int i = 0, status; i < count;) {
        ssize_t code = try_step(loop, fabric, &steps[i], &loop->olds[i]);
        if (!code)
            i++;
        else if (code != -FI_EAGAIN)
            return ll_fabric_fail(fabric, ll_fabric_check(fabric, "posting", code));
        else if ((status = poll_once(fabric, &spin)))
            return status;
    }
    bool silent = loop->test->op->kind == KIND_UPDATE && (fabric->inject || fabric->selective);
    fabric->expected += silent && !fabric->counter ? 0 : count;
    return 0;
}

/* Updates are known to have arrived when a fetch behind them comes back. */
static int flush(const struct loop *loop, struct ll_fabric *fabric, struct spin *spin)
{
    const struct ll_fabric_peer *peer = &fabric->peers[loop->target];
    ssize_t code;
    int status = 0;
    while (!status &&
           (code = fi_fetch_atomic(fabric->endpoint, loop->olds, 1, NULL, loop->olds, NULL,
                                   peer->address, peer->base + fabric->control, peer->key,
                                   FI_UINT64, FI_ATOMIC_READ, NULL)) == -FI_EAGAIN)
        status = poll_once(fabric, spin);
    fabric->expected++;
    return status ? status : ll_fabric_check(fabric, "fi_fetch_atomic", code);
}

static int wait(struct loop *loop)
{
    struct ll_fabric *fabric = (struct ll_fabric *)loop->remote->backend;
    struct spin spin = {0};
    int status = loop->test->op->kind == KIND_UPDATE ? flush(loop, fabric, &spin) : 0;
    while (!status && fabric->completed < fabric->expected)
        status = poll_once(fabric, &spin);
    return status;
}

const struct loop_ops plain_fabric_loop = {.post = post, .wait = wait};
