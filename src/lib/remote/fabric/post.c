/* Posting operations on libfabric, a window at a time.
 *
 * An update completes on delivery, so a quiet only has to wait for completions.
 *
 * The shm provider cannot do that: in libfabric 1.17 it counts an injection at once, and frees the
 * buffer of an update that asks for delivery twice, which corrupts later ones. There the quiet
 * reads the updated words back. Reading any other word would prove nothing, since fi_endpoint(3)
 * orders operations only where their locations overlap. An update far from the others is sent as a
 * fetch, which confirms itself. */
#include "lib/remote/fabric/fabric.h"

#include "base/clock.h"
#include "lib/remote/fabric/guard.h"
#include "lib/remote/wait.h"

/* Reading this much more back costs less than making an update a fetch. */
enum { READ_BACK_BYTES_A_WORD = 128 };

enum call { INJECT, ATOMIC, FETCH, COMPARE, WRITE, READ };
static const char *const call_names[] = {
    [INJECT] = "fi_inject_atomic",      [ATOMIC] = "fi_atomicmsg", [FETCH] = "fi_fetch_atomicmsg",
    [COMPARE] = "fi_compare_atomicmsg", [WRITE] = "fi_writemsg",   [READ] = "fi_readmsg"};

struct operation {
    struct ll_fabric *fabric;
    enum call call;
    int op, width, rank;
    uint64_t flags;
    struct fi_ioc local;  /* the operands, or a copy's bytes */
    void *expected, *old; /* `old` has room for as many words as `local` */
    struct fi_rma_ioc *runs;
    size_t run_count;
};

static struct fi_context2 *next_context(const struct ll_fabric *fabric)
{
    return &fabric->contexts[fabric->in_flight];
}

static ssize_t try_copy(const struct operation *operation, fi_addr_t address)
{
    const struct fi_rma_ioc *run = operation->runs;
    struct fi_msg_rma message = {.msg_iov =
                                     &(struct iovec){operation->local.addr, operation->local.count},
                                 .iov_count = 1,
                                 .addr = address,
                                 .rma_iov = &(struct fi_rma_iov){run->addr, run->count, run->key},
                                 .rma_iov_count = 1,
                                 .context = next_context(operation->fabric)};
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
                                    .op = ll_fabric_ops[operation->op],
                                    .context = next_context(operation->fabric)};
    struct fi_ioc old = {operation->old, operation->local.count},
                  expected = {operation->expected, 1};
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
    fabric->counts.expected += fabric->counter != NULL;
    fabric->entries.expected += (flags & FI_COMPLETION) != 0;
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

/* The flags of a write. A read or a fetch completes on delivery unasked, and cxi refuses a fetch
 * that asks. */
static uint64_t delivered(const struct ll_fabric *fabric)
{
    return FI_DELIVERY_COMPLETE | ll_fabric_entry_flag(fabric);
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

/* Adds `words` updated words, from the offset `low` to `high`, to what the quiet reads back, unless
 * they lie too far from the rest. No operation adds more than one read's worth. */
static inline bool plan_to_read_back(struct ll_fabric *fabric, int rank, uint64_t low,
                                     uint64_t high, size_t words)
{
    struct ll_fabric_peer *peer = &fabric->peers[rank];
    int64_t first = (int64_t)low / 8 * 8, last = (int64_t)high / 8 * 8;
    if (!peer->allowance) {
        fabric->to_read_back[fabric->to_read_back_count++] = rank;
        peer->first = peer->last = first;
    }
    peer->allowance +=
        ll_min((int64_t)words * READ_BACK_BYTES_A_WORD, (int64_t)fabric->transport.vector_bytes);
    first = ll_min(first, peer->first);
    last = ll_max(last, peer->last);
    if (last - first >= peer->allowance)
        return false;
    peer->first = first;
    peer->last = last;
    return true;
}

static uint64_t update_flags(const struct ll_fabric *fabric)
{
    return !fabric->reads_back ? delivered(fabric) : fabric->selective ? 0 : FI_COMPLETION;
}

__attribute__((noinline)) static int post_update(struct ll_fabric *fabric, int op, int rank,
                                                 uint64_t offset, uint64_t value, int width)
{
    struct fi_rma_ioc run = run_at(fabric, rank, offset, 1);
    return post(&(struct operation){.fabric = fabric,
                                    .call = fabric->inject ? INJECT : ATOMIC,
                                    .op = op,
                                    .width = width,
                                    .rank = rank,
                                    .flags = fabric->inject ? 0 : update_flags(fabric),
                                    .local = {stage_word(fabric, value, width), 1},
                                    .runs = &run,
                                    .run_count = 1});
}

/* The usual case: the provider takes it at once. */
static inline bool inject_at_once(struct ll_fabric *fabric, int op, int rank, uint64_t offset,
                                  uint64_t value, int width)
{
    const struct ll_fabric_peer *peer = &fabric->peers[rank];
    if (!fabric->inject || !ll_guard_enter(fabric, peer))
        return false;
    uint64_t operand;
    ll_store_word(&operand, value, width);
    ssize_t code =
        fi_inject_atomic(fabric->endpoint, &operand, 1, peer->address, peer->base + offset,
                         peer->key, ll_fabric_type(width), ll_fabric_ops[op]);
    ll_guard_leave();
    fabric->last_rank = rank;
    return !code;
}

int ll_fabric_update(struct ll_transport *transport, int op, int rank, uint64_t offset,
                     uint64_t value, int width)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    int status = make_room(fabric, sizeof value);
    if (status)
        return status;
    if (fabric->reads_back && !plan_to_read_back(fabric, rank, offset, offset, 1))
        return ll_fabric_fetch(transport, (struct ll_fetch){op, width, false, rank}, offset, value,
                               fabric->scratch);
    if (__builtin_expect(inject_at_once(fabric, op, rank, offset, value, width), true))
        return count_posted(fabric, 0);
    return post_update(fabric, op, rank, offset, value, width);
}

static int post_fetch(struct ll_fabric *fabric, struct ll_fetch request, uint64_t offset,
                      struct fi_ioc values, void *expected, void *old)
{
    struct fi_rma_ioc run = run_at(fabric, request.rank, offset, values.count);
    return post(&(struct operation){.fabric = fabric,
                                    .call = expected ? COMPARE : FETCH,
                                    .op = request.op,
                                    .width = request.width,
                                    .rank = request.rank,
                                    .flags = ll_fabric_entry_flag(fabric),
                                    .local = values,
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
    struct fi_ioc values = {stage_word(fabric, value, request.width), 1};
    return post_fetch(fabric, request, offset, values, expected, old);
}

/* The usual case, as for an injection. The endpoint's own flags must not ask for delivery. */
static inline bool fetch_at_once(struct ll_fabric *fabric, struct ll_fetch request, uint64_t offset,
                                 uint64_t value, void *old)
{
    struct ll_fabric_peer *peer = &fabric->peers[request.rank];
    if (!fabric->reads_back || request.op == LL_COMPARE_SWAP || !has_room(fabric, sizeof value) ||
        !ll_guard_enter(fabric, peer))
        return false;
    ssize_t code = fi_fetch_atomic(fabric->endpoint, stage_word(fabric, value, request.width), 1,
                                   NULL, old, NULL, peer->address, peer->base + offset, peer->key,
                                   ll_fabric_type(request.width), ll_fabric_ops[request.op],
                                   next_context(fabric));
    ll_guard_leave();
    fabric->last_rank = request.rank;
    return !code;
}

int ll_fabric_fetch(struct ll_transport *transport, struct ll_fetch request, uint64_t offset,
                    uint64_t value, void *old)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    int status = fetch_at_once(fabric, request, offset, value, old)
                     ? count_posted(fabric, ll_fabric_entry_flag(fabric))
                     : start_fetch(fabric, request, offset, value, old);
    return status || !request.wait ? status : ll_fabric_quiet(transport);
}

int ll_fabric_update_vector(struct ll_transport *transport, const struct ll_vector *vector)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    size_t bytes = vector->words * vector->width;
    int status = make_room(fabric, bytes);
    if (status)
        return status;
    struct fi_rma_ioc runs[LL_VECTOR_RUNS];
    int64_t low = INT64_MAX, high = 0;
    for (size_t i = 0; i < vector->run_count; i++) {
        uint64_t offset = vector->runs[i].offset, words = vector->runs[i].words;
        runs[i] = run_at(fabric, vector->rank, offset, words);
        low = ll_min(low, (int64_t)offset);
        high = ll_max(high, (int64_t)(offset + (words - 1) * vector->width));
    }
    /* A lone word is most likely the last before a quiet, and as a fetch it spares the read. */
    bool fetches =
        fabric->reads_back &&
        (vector->words == 1 || !plan_to_read_back(fabric, vector->rank, low, high, vector->words));
    void *values = memcpy(stage(fabric, bytes), vector->values, bytes);
    return post(
        &(struct operation){.fabric = fabric,
                            .call = fetches ? FETCH : ATOMIC,
                            .op = vector->op,
                            .width = vector->width,
                            .rank = vector->rank,
                            .flags = fetches ? ll_fabric_entry_flag(fabric) : update_flags(fabric),
                            .local = {values, vector->words},
                            .old = fabric->scratch,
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
                                              .flags = request->put ? delivered(fabric)
                                                                    : ll_fabric_entry_flag(fabric),
                                              .local = {(char *)request->buffer + done, bytes},
                                              .runs = &run});
    }
    return status || !request->wait ? status : ll_fabric_quiet(transport);
}

static int read_back(struct ll_fabric *fabric, int rank)
{
    struct ll_fabric_peer *peer = &fabric->peers[rank];
    struct ll_fetch read = {.op = LULL_READ, .width = sizeof(uint64_t), .rank = rank};
    int status = 0;
    peer->allowance = 0;
    for (int64_t next = peer->first, words; !status && next <= peer->last; next += words * 8) {
        words = ll_min(peer->last - next + 8, (int64_t)fabric->transport.vector_bytes) / 8;
        struct fi_ioc unused = {fabric->scratch, words};
        status = words == 1 && fetch_at_once(fabric, read, next, 0, fabric->scratch)
                     ? count_posted(fabric, ll_fabric_entry_flag(fabric))
                     : post_fetch(fabric, read, next, unused, NULL, fabric->scratch);
    }
    return status;
}

int ll_fabric_quiet(struct ll_transport *transport)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    int status = fabric->failure ? ll_fabric_failed(fabric) : 0;
    while (!status && fabric->to_read_back_count)
        status = read_back(fabric, fabric->to_read_back[--fabric->to_read_back_count]);
    if (status || (status = ll_fabric_await_completions(fabric)))
        return status;
    fabric->in_flight = fabric->staged = 0;
    return 0;
}
