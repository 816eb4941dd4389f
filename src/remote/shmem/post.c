/* One-sided operations on OpenSHMEM. Its calls return no errors: it ends the job instead. */
#include "remote/shmem/symmetric.h"

static int quiet(struct ll_transport *transport)
{
    struct ll_shmem *shmem = (struct ll_shmem *)transport;
    shmem->call.shmem_quiet();
    shmem->room = transport->info.window;
    return 0;
}

/* Back-pressure: a full window is completed before the next operation starts. */
static inline int posted(struct ll_shmem *shmem)
{
    return --shmem->room ? 0 : quiet(&shmem->transport);
}

static int update(struct ll_transport *transport, int op, int rank, uint64_t offset, uint64_t value,
                  int width)
{
    struct ll_shmem *shmem = (struct ll_shmem *)transport;
    void *word = (char *)transport->region + offset;
    if (width == 4)
        shmem->update32[op](word, (unsigned)value, rank);
    else
        shmem->update64[op](word, value, rank);
    return posted(shmem);
}

/* In Open MPI 4.1 the fetching and, or and xor give wrong results, and a 32-bit compare-and-swap
 * overruns the stack. They are all done here, by swapping the 64 bits that hold the word. */
__attribute__((noinline)) static int fetch_by_swapping(const struct ll_shmem *shmem,
                                                       struct ll_fetch request, uint64_t offset,
                                                       uint64_t value, void *old)
{
    size_t within = offset % sizeof(uint64_t);
    unsigned long *whole = (void *)((char *)shmem->transport.region + offset - within);
    unsigned long seen = shmem->call.shmem_ulong_atomic_fetch(whole, request.rank), guess;
    uint64_t word;
    do {
        unsigned long changed = guess = seen;
        word = ll_load_word((char *)&guess + within, request.width);
        if (request.op == LL_COMPARE_SWAP && word != ll_load_word(old, request.width))
            break;
        ll_store_word((char *)&changed + within, ll_apply(request.op, word, value), request.width);
        seen = shmem->call.shmem_ulong_atomic_compare_swap(whole, guess, changed, request.rank);
    } while (seen != guess);
    ll_store_word(old, word, request.width);
    return 0;
}

/* OpenSHMEM 1.4 has only blocking fetches. */
static int fetch(struct ll_transport *transport, struct ll_fetch request, uint64_t offset,
                 uint64_t value, void *old)
{
    const struct ll_shmem_functions *call = &((struct ll_shmem *)transport)->call;
    void *word = (char *)transport->region + offset;
    uint32_t *old32 = old;
    uint64_t *old64 = old;
    int op = request.op, rank = request.rank;
    bool wide = request.width == 8;
    if (op == LULL_ADD && wide)
        *old64 = call->shmem_ulong_atomic_fetch_add(word, value, rank);
    else if (op == LULL_ADD)
        *old32 = call->shmem_uint_atomic_fetch_add(word, (unsigned)value, rank);
    else if (op == LULL_SWAP && wide)
        *old64 = call->shmem_ulong_atomic_swap(word, value, rank);
    else if (op == LULL_SWAP)
        *old32 = call->shmem_uint_atomic_swap(word, (unsigned)value, rank);
    else if (op == LULL_READ && wide)
        *old64 = call->shmem_ulong_atomic_fetch(word, rank);
    else if (op == LULL_READ)
        *old32 = call->shmem_uint_atomic_fetch(word, rank);
    else if (op == LL_COMPARE_SWAP && wide)
        *old64 = call->shmem_ulong_atomic_compare_swap(word, *old64, value, rank);
    else
        return fetch_by_swapping((struct ll_shmem *)transport, request, offset, value, old);
    return 0;
}

static int copy(struct ll_transport *transport, const struct ll_copy *request)
{
    struct ll_shmem *shmem = (struct ll_shmem *)transport;
    void *place = (char *)transport->region + request->offset;
    if (request->put) {
        shmem->call.shmem_putmem_nbi(place, request->buffer, request->bytes, request->rank);
        return request->wait ? quiet(transport) : posted(shmem);
    }
    (request->wait ? shmem->call.shmem_getmem : shmem->call.shmem_getmem_nbi)(
        request->buffer, place, request->bytes, request->rank);
    return request->wait ? 0 : posted(shmem);
}

static int fence(struct ll_transport *transport)
{
    ((struct ll_shmem *)transport)->call.shmem_fence();
    return 0;
}

static int barrier(struct ll_transport *transport)
{
    ((struct ll_shmem *)transport)->call.shmem_barrier_all();
    return 0;
}

static int progress(struct ll_transport *transport)
{
    struct ll_shmem *shmem = (struct ll_shmem *)transport;
    return shmem->progress ? shmem->progress() > 0 : quiet(transport);
}

const struct ll_transport_ops ll_shmem_ops = {.update = update,
                                              .fetch = fetch,
                                              .copy = copy,
                                              .fence = fence,
                                              .quiet = quiet,
                                              .barrier = barrier,
                                              .progress = progress,
                                              .close = ll_shmem_close};

const struct ll_transport_ops ll_shmem_direct_ops = {LL_DIRECT_OPS, .barrier = barrier,
                                                     .progress = progress, .close = ll_shmem_close};
