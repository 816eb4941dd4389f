/* One-sided operations on OpenSHMEM. Its calls return no errors: it ends the job instead. */
#include "lib/remote/shmem/symmetric.h"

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

/* For the fetches that Open MPI gets wrong: swaps the 64 bits that hold the word. */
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

#define DEFINE_FETCH(bits, type, prefix)                                                     \
    static int fetch##bits(struct ll_shmem *shmem, struct ll_fetch request, uint64_t offset, \
                           type value, type *old)                                            \
    {                                                                                        \
        const struct ll_shmem_functions *call = &shmem->call;                                \
        type *word = (void *)((char *)shmem->transport.region + offset);                     \
        int op = request.op, rank = request.rank;                                            \
        if (!request.wait && call->prefix##fetch_nbi) {                                      \
            if (op == LULL_READ)                                                             \
                call->prefix##fetch_nbi(old, word, rank);                                    \
            else if (op == LL_COMPARE_SWAP)                                                  \
                call->prefix##compare_swap_nbi(old, word, *old, value, rank);                \
            else                                                                             \
                shmem->start##bits[op](old, word, value, rank);                              \
            return posted(shmem);                                                            \
        }                                                                                    \
        if (op < LULL_READ && shmem->fetch##bits[op])                                        \
            *old = shmem->fetch##bits[op](word, value, rank);                                \
        else if (op == LULL_READ)                                                            \
            *old = call->prefix##fetch(word, rank);                                          \
        else if (op == LL_COMPARE_SWAP && call->prefix##compare_swap)                        \
            *old = call->prefix##compare_swap(word, *old, value, rank);                      \
        else                                                                                 \
            return fetch_by_swapping(shmem, request, offset, value, old);                    \
        return 0;                                                                            \
    }

DEFINE_FETCH(32, unsigned, shmem_uint_atomic_)
DEFINE_FETCH(64, unsigned long, shmem_ulong_atomic_)

static int fetch(struct ll_transport *transport, struct ll_fetch request, uint64_t offset,
                 uint64_t value, void *old)
{
    struct ll_shmem *shmem = (struct ll_shmem *)transport;
    return request.width == 4 ? fetch32(shmem, request, offset, (unsigned)value, old)
                              : fetch64(shmem, request, offset, value, old);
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

/* Sandia's library looks at the network after a test that fails, as this one always does. */
static int progress(struct ll_transport *transport)
{
    const struct ll_shmem_functions *call = &((struct ll_shmem *)transport)->call;
    if (call->opal_progress)
        return call->opal_progress() > 0;
    return call->shmem_uint_test(transport->region, LL_SANDIA_CMP_LT, 0);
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
