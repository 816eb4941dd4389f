/* A plain loop on libfabric: post, retry when it is full, and spin until all has completed. */
#include "cmd/bench/atomics/loop.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/sleep.h"
#include "lib/remote/fabric/fabric.h"

#include <stdlib.h>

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
    if (count > 0)
        fabric->entries.completed += count;
    if (fabric->counter)
        fabric->counts.completed = fi_cntr_read(fabric->counter);
    if (++spin->polls % POLLS_BETWEEN_YIELDS)
        return 0;
    ll_yield();
    spin->since = spin->since ? spin->since : ll_now();
    if (ll_now() - spin->since < fabric->transport.timeout)
        return 0;
    return ll_fabric_fail(fabric, ll_fail(ETIMEDOUT, "the target does not answer"));
}

/* A context for each operation of a window. The flush takes the one after them. */
static int start(struct loop *loop)
{
    loop->state = calloc(loop->test->window + 1, sizeof(struct fi_context2));
    return loop->state ? 0 : ll_fail(ENOMEM, "no memory for the benchmark");
}

static void stop(struct loop *loop)
{
    free(loop->state);
}

static uint64_t flags_of(const struct ll_fabric *fabric, enum atomics_kind kind)
{
    if (kind == KIND_UPDATE && fabric->inject)
        return 0;
    if (kind == KIND_UPDATE && fabric->reads_back)
        return fabric->selective ? 0 : FI_COMPLETION;
    bool writes = kind == KIND_UPDATE || kind == KIND_PUT;
    return ll_fabric_entry_flag(fabric) | (writes ? FI_DELIVERY_COMPLETE : 0);
}

static void expect(struct ll_fabric *fabric, uint64_t flags, int count)
{
    fabric->entries.expected += flags & FI_COMPLETION ? count : 0;
    fabric->counts.expected += fabric->counter ? count : 0;
}

static ssize_t copy(const struct loop *loop, const struct ll_fabric *fabric, void *context,
                    uint64_t flags)
{
    const struct ll_fabric_peer *peer = &fabric->peers[loop->target];
    size_t bytes = loop->test->bytes;
    struct fi_msg_rma message = {.msg_iov = &(struct iovec){loop->buffer, bytes},
                                 .iov_count = 1,
                                 .addr = peer->address,
                                 .rma_iov = &(struct fi_rma_iov){peer->base, bytes, peer->key},
                                 .rma_iov_count = 1,
                                 .context = context};
    return loop->test->op->kind == KIND_GET ? fi_readmsg(fabric->endpoint, &message, flags)
                                            : fi_writemsg(fabric->endpoint, &message, flags);
}

/* An operand is the step's value itself, whose low half comes first. */
static inline ssize_t try_step(const struct loop *loop, const struct ll_fabric *fabric,
                               const struct step *step, int index, uint64_t flags)
{
    static uint64_t zero;
    const struct ll_fabric_peer *peer = &fabric->peers[loop->target];
    enum fi_datatype type = ll_fabric_type(loop->test->width);
    enum fi_op op = ll_fabric_ops[loop->test->op->op];
    uint64_t place = peer->base + step->offset;
    if (loop->test->op->kind == KIND_UPDATE && fabric->inject)
        return fi_inject_atomic(fabric->endpoint, &step->value, 1, peer->address, place, peer->key,
                                type, op);
    struct fi_ioc old = {&loop->olds[index], 1};
    struct fi_msg_atomic message = {.msg_iov = &(struct fi_ioc){(void *)&step->value, 1},
                                    .iov_count = 1,
                                    .addr = peer->address,
                                    .rma_iov = &(struct fi_rma_ioc){place, 1, peer->key},
                                    .rma_iov_count = 1,
                                    .datatype = type,
                                    .op = op,
                                    .context = (struct fi_context2 *)loop->state + index};
    switch (loop->test->op->kind) {
    case KIND_UPDATE:
        return fi_atomicmsg(fabric->endpoint, &message, flags);
    case KIND_FETCH:
        return fi_fetch_atomicmsg(fabric->endpoint, &message, &old, NULL, 1, flags);
    case KIND_COMPARE_SWAP:
        message.op = FI_CSWAP;
        return fi_compare_atomicmsg(fabric->endpoint, &message, &(struct fi_ioc){&zero, 1}, NULL, 1,
                                    &old, NULL, 1, flags);
    default:
        return copy(loop, fabric, message.context, flags);
    }
}

static int post(struct loop *loop, const struct step *steps, int count)
{
    struct ll_fabric *fabric = (struct ll_fabric *)loop->remote->backend;
    uint64_t flags = flags_of(fabric, loop->test->op->kind);
    struct spin spin = {0};
    for (int i = 0, status; i < count;) {
        ssize_t code = try_step(loop, fabric, &steps[i], i, flags);
        if (!code)
            i++;
        else if (code != -FI_EAGAIN)
            return ll_fabric_fail(fabric, ll_fabric_check(fabric, "posting", code));
        else if ((status = poll_once(fabric, &spin)))
            return status;
    }
    expect(fabric, flags, count);
    return 0;
}

/* The cheapest end of a window on shm: one fetch behind it. Unlike the engine, this leans on that
 * provider's single queue, which the target works off in order. */
static int flush(const struct loop *loop, struct ll_fabric *fabric, struct spin *spin)
{
    const struct ll_fabric_peer *peer = &fabric->peers[loop->target];
    void *context = (struct fi_context2 *)loop->state + loop->test->window;
    ssize_t code;
    int status = 0;
    while (!status &&
           (code = fi_fetch_atomic(fabric->endpoint, loop->olds, 1, NULL, loop->olds, NULL,
                                   peer->address, peer->base + fabric->control, peer->key,
                                   FI_UINT64, FI_ATOMIC_READ, context)) == -FI_EAGAIN)
        status = poll_once(fabric, spin);
    expect(fabric, ll_fabric_entry_flag(fabric), 1);
    return status ? status : ll_fabric_check(fabric, "fi_fetch_atomic", code);
}

static int wait(struct loop *loop)
{
    struct ll_fabric *fabric = (struct ll_fabric *)loop->remote->backend;
    struct spin spin = {0};
    bool unconfirmed = loop->test->op->kind == KIND_UPDATE && fabric->reads_back;
    int status = unconfirmed ? flush(loop, fabric, &spin) : 0;
    while (!status && ll_fabric_awaited(fabric) > 0)
        status = poll_once(fabric, &spin);
    return status;
}

const struct loop_ops plain_fabric_loop = {
    .start = start, .post = post, .wait = wait, .stop = stop};
