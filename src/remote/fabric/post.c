/* Posting operations on libfabric, a window at a time.
 *
 * Where atomics are ordered, an update goes without a word back, and the quiet flushes its peer
 * with one fetch. Elsewhere it completes on delivery. The first is also the only safe way on shm
 * in libfabric 1.17, where updates that ask for completion on delivery corrupt later ones. */
#include "remote/fabric/fabric.h"

#include "core/clock.h"
#include "remote/fabric/guard.h"
#include "remote/wait.h"

enum call { INJECT, ATOMIC, FETCH, COMPARE, WRITE, READ };
static const char *const call_names[] = {
    [INJECT] = "fi_inject_atomic",      [ATOMIC] = "fi_atomicmsg", [FETCH] = "fi_fetch_atomicmsg",
    [COMPARE] = "fi_compare_atomicmsg", [WRITE] = "fi_writemsg",   [READ] = "fi_readmsg"};

struct operation {
    struct ll_fabric *fabric;
    enum call call;
    int op, width, rank;
    uint64_t flags;
    struct fi_ioc local; /* the operands, or a copy's bytes */
    void *expected, *old;
    struct fi_rma_ioc *runs;
    size_t run_count;
};

static ssize_t try_copy(const struct operation *operation, fi_addr_t address)
{
    const struct fi_rma_ioc *run = operation->runs;
    struct fi_msg_rma message = {.msg_iov =
                                     &(struct iovec){operation->local.addr, operation->local.count},
                                 .iov_count = 1,
                                 .addr = address,
                                 .rma_iov = &(struct fi_rma_iov){run->addr, run->count, run->key},
                                 .rma_iov_count = 1};
    return (operation->call == WRITE ? fi_writemsg : fi_readmsg)(operation->fabric->endpoint,
                                                                 &message, operation->flags);
}

static ssize_t hand_over(void *context)
{
    const struct operation *operation = context;
    struct fid_ep *endpoint = operation->fabric->endpoint;
    struct fi_msg_atomic message = {.msg_iov = &operation->local,
                                    .iov_count = 1,
                                    .addr = operation->fabric->peers[operation->rank].address,
                                    .rma_iov = operation->runs,
                                    .rma_iov_count = operation->run_count,
                                    .datatype = ll_fabric_type(operation->width),
                                    .op = ll_fabric_ops[operation->op]};
    struct fi_ioc old = {operation->old, 1}, expected = {operation->expected, 1};
    switch (operation->call) {
    case INJECT:
        return fi_inject_atomic(endpoint, operation->local.addr, 1, message.addr,
                                operation->runs->addr, operation->runs->key, message.datatype,
                                message.op);
    case ATOMIC:
        return fi_atomicmsg(endpoint, &message, operation->flags);
    case FETCH:
        return fi_fetch_atomicmsg(endpoint, &message, &old, NULL, 1, operation->flags);
    case COMPARE:
        return fi_compare_atomicmsg(endpoint, &message, &expected, NULL, 1, &old, NULL, 1,
                                    operation->flags);
    default:
        return try_copy(operation, message.addr);
    }
}

static inline ssize_t try_once(const struct operation *operation)
{
    struct ll_fabric *fabric = operation->fabric;
    return ll_guard_call(fabric, &fabric->peers[operation->rank], hand_over, (void *)operation);
}

static int reject(const struct operation *operation, ssize_t code)
{
    struct ll_fabric *fabric = operation->fabric;
    return ll_fabric_fail(fabric, ll_fabric_check(fabric, call_names[operation->call], code));
}

static int poll_retry(void *context)
{
    const struct operation *operation = context;
    int moving = ll_fabric_progress(&operation->fabric->transport);
    if (moving < 0)
        return moving;
    ssize_t code = try_once(operation);
    if (code == -FI_EAGAIN)
        return moving ? LL_POLL_MOVING : LL_POLL_IDLE;
    return code ? reject(operation, code) : LL_POLL_DONE;
}

/* Nothing wakes a descriptor when there is room to send again, so this wait does not use it. */
static int retry(const struct operation *operation)
{
    struct ll_fabric *fabric = operation->fabric;
    int descriptor = fabric->descriptor;
    fabric->descriptor = -1;
    int status = ll_fabric_await(fabric, poll_retry, (void *)operation);
    fabric->descriptor = descriptor;
    return status;
}

static inline int count_posted(struct ll_fabric *fabric, uint64_t flags)
{
    fabric->in_flight++;
    fabric->expected += fabric->counter || flags & FI_COMPLETION;
    return 0;
}

static inline int post(const struct operation *operation)
{
    struct ll_fabric *fabric = operation->fabric;
    fabric->last_rank = operation->rank;
    ssize_t code = try_once(operation);
    int status = !code ? 0 : code == -FI_EAGAIN ? retry(operation) : reject(operation, code);
    return status ? status : count_posted(fabric, operation->flags);
}

/* The flags of an operation whose completion is waited for. */
static uint64_t reported(const struct ll_fabric *fabric)
{
    return FI_DELIVERY_COMPLETE | (fabric->counter && fabric->selective ? 0 : FI_COMPLETION);
}

static struct fi_rma_ioc run_at(const struct ll_fabric *fabric, int rank, uint64_t offset,
                                size_t count)
{
    return (struct fi_rma_ioc){fabric->peers[rank].base + offset, count, fabric->peers[rank].key};
}

static inline bool has_room(const struct ll_fabric *fabric, size_t staged)
{
    return fabric->in_flight < fabric->transport.info.window &&
           fabric->staged + staged <= fabric->staging_bytes;
}

/* Back-pressure: a full window is completed before the next operation starts. */
static inline int make_room(struct ll_fabric *fabric, size_t staged)
{
    return has_room(fabric, staged) ? 0 : ll_fabric_quiet(&fabric->transport);
}

static void *stage(struct ll_fabric *fabric, size_t bytes)
{
    void *place = fabric->staging + fabric->staged;
    fabric->staged += (bytes + 7) / 8 * 8;
    return place;
}

static void *stage_word(struct ll_fabric *fabric, uint64_t value, int width)
{
    void *place = stage(fabric, width);
    ll_store_word(place, value, width);
    return place;
}

/* Notes an update to `rank`, and returns its flags. */
static uint64_t begin_update(struct ll_fabric *fabric, int rank)
{
    if (!fabric->ordered)
        return reported(fabric);
    struct ll_fabric_peer *peer = &fabric->peers[rank];
    fabric->last_rank = rank;
    if (!peer->listed)
        fabric->to_flush[fabric->to_flush_count++] = rank;
    peer->listed = peer->unflushed = true;
    return fabric->selective ? 0 : FI_COMPLETION;
}

__attribute__((noinline)) static int post_update(struct ll_fabric *fabric, int op, int rank,
                                                 uint64_t offset, uint64_t value, int width)
{
    int status = make_room(fabric, sizeof value);
    if (status)
        return status;
    struct fi_rma_ioc run = run_at(fabric, rank, offset, 1);
    uint64_t flags = begin_update(fabric, rank);
    return post(&(struct operation){.fabric = fabric,
                                    .call = fabric->inject ? INJECT : ATOMIC,
                                    .op = op,
                                    .width = width,
                                    .rank = rank,
                                    .flags = fabric->inject ? 0 : flags,
                                    .local = {stage_word(fabric, value, width), 1},
                                    .runs = &run,
                                    .run_count = 1});
}

/* The usual case: there is room, and the provider takes it at once. */
static inline bool inject_at_once(struct ll_fabric *fabric, int op, int rank, uint64_t offset,
                                  uint64_t value, int width)
{
    const struct ll_fabric_peer *peer = &fabric->peers[rank];
    if (!fabric->inject || fabric->in_flight >= fabric->transport.info.window)
        return false;
    if (!peer->unflushed)
        begin_update(fabric, rank);
    if (!ll_guard_enter(fabric, peer))
        return false;
    uint64_t operand;
    ll_store_word(&operand, value, width);
    ssize_t code =
        fi_inject_atomic(fabric->endpoint, &operand, 1, peer->address, peer->base + offset,
                         peer->key, ll_fabric_type(width), ll_fabric_ops[op]);
    ll_guard_leave();
    return !code;
}

int ll_fabric_update(struct ll_transport *transport, int op, int rank, uint64_t offset,
                     uint64_t value, int width)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    if (__builtin_expect(inject_at_once(fabric, op, rank, offset, value, width), true))
        return count_posted(fabric, 0);
    return post_update(fabric, op, rank, offset, value, width);
}

static int post_fetch(struct ll_fabric *fabric, struct ll_fetch request, uint64_t offset,
                      void *value, void *expected, void *old)
{
    struct fi_rma_ioc run = run_at(fabric, request.rank, offset, 1);
    fabric->peers[request.rank].unflushed = false;
    return post(&(struct operation){.fabric = fabric,
                                    .call = expected ? COMPARE : FETCH,
                                    .op = request.op,
                                    .width = request.width,
                                    .rank = request.rank,
                                    .flags = reported(fabric),
                                    .local = {value, 1},
                                    .expected = expected,
                                    .old = old,
                                    .runs = &run,
                                    .run_count = 1});
}

__attribute__((noinline)) static int start_fetch(struct ll_fabric *fabric, struct ll_fetch request,
                                                 uint64_t offset, uint64_t value, void *old)
{
    int status = make_room(fabric, 2 * sizeof(uint64_t));
    if (status)
        return status;
    void *expected = NULL;
    if (request.op == LL_COMPARE_SWAP)
        expected = stage_word(fabric, ll_load_word(old, request.width), request.width);
    return post_fetch(fabric, request, offset, stage_word(fabric, value, request.width), expected,
                      old);
}

/* The usual case, as for an injection. */
static inline bool fetch_at_once(struct ll_fabric *fabric, struct ll_fetch request, uint64_t offset,
                                 uint64_t value, void *old)
{
    struct ll_fabric_peer *peer = &fabric->peers[request.rank];
    if (request.op == LL_COMPARE_SWAP || !has_room(fabric, sizeof value) ||
        !ll_guard_enter(fabric, peer))
        return false;
    ssize_t code = fi_fetch_atomic(fabric->endpoint, stage_word(fabric, value, request.width), 1,
                                   NULL, old, NULL, peer->address, peer->base + offset, peer->key,
                                   ll_fabric_type(request.width), ll_fabric_ops[request.op], NULL);
    ll_guard_leave();
    if (code)
        return false;
    fabric->last_rank = request.rank;
    peer->unflushed = false;
    return true;
}

int ll_fabric_fetch(struct ll_transport *transport, struct ll_fetch request, uint64_t offset,
                    uint64_t value, void *old)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    int status = fetch_at_once(fabric, request, offset, value, old)
                     ? count_posted(fabric, FI_COMPLETION)
                     : start_fetch(fabric, request, offset, value, old);
    return status || !request.wait ? status : ll_fabric_quiet(transport);
}

int ll_fabric_update_vector(struct ll_transport *transport, const struct ll_vector *vector)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    /* A lone word is most likely the last before a quiet, and as a fetch it is its own flush. */
    if (vector->words == 1)
        return ll_fabric_fetch(
            transport, (struct ll_fetch){vector->op, vector->width, false, vector->rank},
            vector->runs[0].offset, ll_load_word(vector->values, vector->width), &fabric->scratch);
    size_t bytes = vector->words * vector->width;
    int status = make_room(fabric, bytes);
    if (status)
        return status;
    struct fi_rma_ioc runs[LL_VECTOR_RUNS];
    for (size_t i = 0; i < vector->run_count; i++)
        runs[i] = run_at(fabric, vector->rank, vector->runs[i].offset, vector->runs[i].words);
    void *values = memcpy(stage(fabric, bytes), vector->values, bytes);
    return post(&(struct operation){.fabric = fabric,
                                    .call = ATOMIC,
                                    .op = vector->op,
                                    .width = vector->width,
                                    .rank = vector->rank,
                                    .flags = begin_update(fabric, vector->rank),
                                    .local = {values, vector->words},
                                    .runs = runs,
                                    .run_count = vector->run_count});
}

int ll_fabric_copy(struct ll_transport *transport, const struct ll_copy *request)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    size_t most = fabric->info->ep_attr->max_msg_size;
    int status = 0;
    for (size_t done = 0, bytes; !status && done < request->bytes; done += bytes) {
        bytes = request->bytes - done < most ? request->bytes - done : most;
        struct fi_rma_ioc run = run_at(fabric, request->rank, request->offset + done, bytes);
        if (!(status = make_room(fabric, 0)))
            status = post(&(struct operation){.fabric = fabric,
                                              .call = request->put ? WRITE : READ,
                                              .rank = request->rank,
                                              .flags = reported(fabric),
                                              .local = {(char *)request->buffer + done, bytes},
                                              .runs = &run});
    }
    return status || !request->wait ? status : ll_fabric_quiet(transport);
}

int ll_fabric_quiet(struct ll_transport *transport)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    int status = fabric->failure ? ll_fabric_failed(fabric) : 0;
    while (!status && fabric->to_flush_count) {
        struct ll_fetch probe = {.op = LULL_READ,
                                 .width = sizeof(uint64_t),
                                 .rank = fabric->to_flush[--fabric->to_flush_count]};
        fabric->peers[probe.rank].listed = false;
        if (!fabric->peers[probe.rank].unflushed)
            continue;
        status = fetch_at_once(fabric, probe, fabric->control, 0, &fabric->scratch)
                     ? count_posted(fabric, FI_COMPLETION)
                     : post_fetch(fabric, probe, fabric->control, &fabric->scratch, NULL,
                                  &fabric->scratch);
    }
    if (status || (status = ll_fabric_await_completions(fabric)))
        return status;
    fabric->in_flight = fabric->staged = 0;
    return 0;
}
