/* One-sided operations on an MPI window, in one passive-target epoch. */
#include "lib/remote/mpi/rma.h"

#include "base/clock.h"
#include "lib/remote/wait.h"

/* MPI counts in ints. */
#define MOST_COPY_BYTES ((size_t)1 << 30)

__attribute__((noinline)) static int quiet(struct ll_transport *transport)
{
    struct ll_mpi *mpi = (struct ll_mpi *)transport;
    int target = mpi->target;
    mpi->target = LL_MPI_NO_RANK;
    mpi->staged = mpi->staging;
    if (target >= 0)
        return LL_MPI_CALL(MPI_Win_flush, target, mpi->window);
    return target == LL_MPI_NO_RANK ? 0 : LL_MPI_CALL(MPI_Win_flush_all, mpi->window);
}

/* Gives room for operands. There is a vector's worth past the window's end. */
static inline uint64_t *stage(struct ll_mpi *mpi, int rank, size_t words)
{
    if (__builtin_expect(mpi->target != rank, 0))
        mpi->target = mpi->target == LL_MPI_NO_RANK ? rank : LL_MPI_MANY_RANKS;
    mpi->staged += words;
    return mpi->staged - words;
}

/* Back-pressure: a full window is completed before the next operation starts. */
static inline int posted(struct ll_mpi *mpi, int status, bool wait)
{
    return status || (!wait && mpi->staged < mpi->staging_end) ? status : quiet(&mpi->transport);
}

static int update(struct ll_transport *transport, int op, int rank, uint64_t offset, uint64_t value,
                  int width)
{
    struct ll_mpi *mpi = (struct ll_mpi *)transport;
    MPI_Datatype type = mpi->words[width >> 3];
    void *operand = stage(mpi, rank, 1);
    ll_store_word(operand, value, width);
    int status = LL_MPI_CALL(MPI_Accumulate, operand, 1, type, rank, (MPI_Aint)offset, 1, type,
                             mpi->ops[op], mpi->window);
    return posted(mpi, status, false);
}

static int update_vector(struct ll_transport *transport, const struct ll_vector *vector)
{
    struct ll_mpi *mpi = (struct ll_mpi *)transport;
    MPI_Datatype type = mpi->words[vector->width >> 3];
    size_t bytes = vector->words * vector->width;
    int count = (int)vector->words;
    void *operands = memcpy(stage(mpi, vector->rank, (bytes + 7) / 8), vector->values, bytes);
    int status = LL_MPI_CALL(MPI_Accumulate, operands, count, type, vector->rank,
                             (MPI_Aint)vector->runs[0].offset, count, type, mpi->ops[vector->op],
                             mpi->window);
    return posted(mpi, status, false);
}

__attribute__((noinline)) static int compare_swap(struct ll_mpi *mpi, struct ll_fetch request,
                                                  uint64_t offset, uint64_t value, void *old)
{
    uint64_t *operands = stage(mpi, request.rank, 2);
    ll_store_word(&operands[0], value, request.width);
    ll_store_word(&operands[1], ll_load_word(old, request.width), request.width);
    int status =
        LL_MPI_CALL(MPI_Compare_and_swap, &operands[0], &operands[1], old,
                    mpi->words[request.width >> 3], request.rank, (MPI_Aint)offset, mpi->window);
    return posted(mpi, status, request.wait);
}

static int fetch(struct ll_transport *transport, struct ll_fetch request, uint64_t offset,
                 uint64_t value, void *old)
{
    struct ll_mpi *mpi = (struct ll_mpi *)transport;
    if (request.op == LL_COMPARE_SWAP)
        return compare_swap(mpi, request, offset, value, old);
    void *operand = stage(mpi, request.rank, 1);
    ll_store_word(operand, value, request.width);
    int status = LL_MPI_CALL(MPI_Fetch_and_op, operand, old, mpi->words[request.width >> 3],
                             request.rank, (MPI_Aint)offset, mpi->ops[request.op], mpi->window);
    return posted(mpi, status, request.wait);
}

static int copy(struct ll_transport *transport, const struct ll_copy *request)
{
    struct ll_mpi *mpi = (struct ll_mpi *)transport;
    int status = 0;
    stage(mpi, request->rank, 1);
    for (size_t done = 0; !status && done < request->bytes; done += MOST_COPY_BYTES) {
        int count = (int)ll_min((int64_t)(request->bytes - done), MOST_COPY_BYTES);
        char *buffer = (char *)request->buffer + done;
        MPI_Aint offset = (MPI_Aint)(request->offset + done);
        status = request->put ? LL_MPI_CALL(MPI_Put, buffer, count, mpi->byte, request->rank,
                                            offset, count, mpi->byte, mpi->window)
                              : LL_MPI_CALL(MPI_Get, buffer, count, mpi->byte, request->rank,
                                            offset, count, mpi->byte, mpi->window);
    }
    return posted(mpi, status, request->wait);
}

/* A probe is MPI's way to ask for progress. Nothing is ever sent on this communicator. */
static int progress(struct ll_transport *transport)
{
    struct ll_mpi *mpi = (struct ll_mpi *)transport;
    int status = LL_MPI_CALL(MPI_Iprobe, MPI_ANY_SOURCE, MPI_ANY_TAG, mpi->ranks, &(int){0},
                             MPI_STATUS_IGNORE);
    return status ? status : LL_MPI_CALL(MPI_Win_sync, mpi->window);
}

struct pending {
    struct ll_mpi *mpi;
    MPI_Request request;
};

static int poll_request(void *context)
{
    struct pending *pending = context;
    struct ll_mpi *mpi = pending->mpi;
    int done = 0;
    int status = LL_MPI_CALL(MPI_Test, &pending->request, &done, MPI_STATUS_IGNORE);
    return status ? status : done ? LL_POLL_DONE : LL_POLL_IDLE;
}

/* It needs no timeout: when a rank dies, the launcher ends the job. */
static int barrier(struct ll_transport *transport)
{
    struct ll_mpi *mpi = (struct ll_mpi *)transport;
    struct pending pending = {.mpi = mpi};
    int status;
    if ((status = quiet(transport)) || (status = LL_MPI_CALL(MPI_Win_sync, mpi->window)) ||
        (status = LL_MPI_CALL(MPI_Ibarrier, mpi->ranks, &pending.request)) ||
        (status = ll_threads_await_ranks(transport, poll_request, &pending, LL_FOREVER)))
        return status;
    return LL_MPI_CALL(MPI_Win_sync, mpi->window);
}

const struct ll_transport_ops LL_MPI_NAME(ops) = {.update = update,
                                                  .update_vector = update_vector,
                                                  .fetch = fetch,
                                                  .copy = copy,
                                                  .fence = quiet,
                                                  .quiet = quiet,
                                                  .barrier = barrier,
                                                  .progress = progress,
                                                  .close = LL_MPI_NAME(close)};

const struct ll_transport_ops LL_MPI_NAME(direct_ops) = {
    LL_DIRECT_OPS, .barrier = barrier, .progress = progress, .close = LL_MPI_NAME(close)};
