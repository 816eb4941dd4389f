/* Allocating the region on OpenSHMEM's symmetric heap, and choosing how to reach it. */
#include "lib/remote/shmem/symmetric.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>

static int check_threads(const struct ll_shmem_functions *call, uint32_t flags)
{
    int level = 0;
    call->shmem_query_thread(&level);
    if (flags & LULL_REMOTE_THREADS && level < LL_SHMEM_THREAD_SERIALIZED)
        return ll_fail(ENOTSUP, "threads need OpenSHMEM started with SHMEM_THREAD_SERIALIZED");
    return 0;
}

/* Gives 1 if all ranks call this with the same value, 0 if not, or a negative errno. */
static int all_have(const struct ll_shmem *shmem, uint64_t value)
{
    const struct ll_shmem_functions *call = &shmem->call;
    uint64_t *shown = call->shmem_align(sizeof *shown, sizeof *shown), theirs = value;
    if (!shown)
        return ll_fail(ENOMEM, "the symmetric heap is full");
    *shown = value;
    call->shmem_barrier_all();
    for (int rank = 0; theirs == value && rank < shmem->transport.ranks; rank++)
        call->shmem_getmem(&theirs, shown, sizeof theirs, rank);
    call->shmem_free(shown);
    return theirs == value;
}

/* Allocating unequal sizes would put the symmetric heaps out of step for good. */
static int check_sizes(const struct ll_shmem *shmem, uint64_t bytes)
{
    int same = all_have(shmem, bytes);
    return same < 0 ? same : same ? 0 : ll_fail(EINVAL, "the ranks differ in their region_bytes");
}

static int allocate(struct ll_shmem *shmem, uint64_t bytes)
{
    struct ll_transport *transport = &shmem->transport;
    if (!(transport->region = shmem->call.shmem_align(64, (bytes + 63) / 64 * 64)))
        return ll_fail(ENOMEM,
                       "the symmetric heap has no room for %" PRIu64
                       " bytes; raise SHMEM_SYMMETRIC_SIZE",
                       bytes);
    memset(transport->region, 0, bytes);
    shmem->call.shmem_barrier_all();
    return 0;
}

/* shmem_ptr() gives an address for loads and stores, if the other rank's memory is mapped. */
static void choose_ops(struct ll_shmem *shmem)
{
    struct ll_transport *transport = &shmem->transport;
    bool mapped = !ll_direct_allocate(&shmem->direct);
    for (int rank = 0; mapped && rank < transport->ranks; rank++)
        mapped = (shmem->direct.regions[rank] = shmem->call.shmem_ptr(transport->region, rank));
    transport->unattended = all_have(shmem, mapped) > 0 && mapped;
    transport->rest = transport->unattended ? LL_REST_ENGINE : LL_REST_AWAKE;
    transport->ops = transport->unattended ? &ll_shmem_direct_ops : &ll_shmem_ops;
}

int ll_shmem_close(struct ll_transport *transport, int status)
{
    struct ll_shmem *shmem = (struct ll_shmem *)transport;
    if (!status) {
        shmem->call.shmem_free(transport->region);
        ll_shmem_unclosed--;
    }
    free(shmem->direct.regions);
    free(shmem);
    return status;
}

int ll_shmem_open(const struct lull_remote_options *options, struct ll_transport **transport)
{
    struct ll_shmem_functions call;
    const char *title;
    int status = ll_shmem_start(&call, &title);
    if (status || (status = check_threads(&call, options->flags)))
        return status;
    struct ll_shmem *shmem = malloc(sizeof *shmem);
    if (!shmem)
        return ll_fail(ENOMEM, "no memory for a remote");
    *shmem = (struct ll_shmem){
        .direct.transport = {.rank = call.shmem_my_pe(),
                             .ranks = call.shmem_n_pes(),
                             .timeout = options->timeout_ns,
                             .info = {.api = LULL_OVER_SHMEM,
                                      .provider = title,
                                      .window = options->window}},
        .room = options->window,
        .update32 = {LL_SHMEM_UPDATES(call.shmem_uint_atomic_)},
        .update64 = {LL_SHMEM_UPDATES(call.shmem_ulong_atomic_)},
        .fetch32 = {LL_SHMEM_FETCHES(call.shmem_uint_atomic_, )},
        .fetch64 = {LL_SHMEM_FETCHES(call.shmem_ulong_atomic_, )},
        .start32 = {LL_SHMEM_FETCHES(call.shmem_uint_atomic_, _nbi)},
        .start64 = {LL_SHMEM_FETCHES(call.shmem_ulong_atomic_, _nbi)},
        .call = call,
    };
    if ((status = check_sizes(shmem, options->region_bytes)) ||
        (status = allocate(shmem, options->region_bytes))) {
        free(shmem);
        return status;
    }
    choose_ops(shmem);
    ll_shmem_unclosed++;
    *transport = &shmem->transport;
    return 0;
}
