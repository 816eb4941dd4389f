/* The layer that holds updates back, combines those to one word, and sends neighbours together.
 * Only words that the program updated are sent, and each word's updates keep their order. */
#include "remote/transport.h"

#include "core/error.h"

#include <stdlib.h>

/* A direct-mapped cache of blocks of the peers' regions. */
enum { BLOCK_BYTES = 256, BLOCK_WORDS = BLOCK_BYTES / 4, BLOCKS = 1024, RANK_SPREAD = 97 };

struct block {
    uint64_t offset;
    uint64_t held; /* a bit for each word that has an update */
    int rank, op, width;
    uint64_t values[BLOCK_WORDS];
};

struct merger {
    struct ll_transport transport;
    struct ll_transport *inner;
    size_t used_count;
    struct block *used[BLOCKS];
    struct ll_vector vector; /* being filled */
    struct block blocks[BLOCKS];
};

static int send_vector(struct merger *merger)
{
    struct ll_vector *vector = &merger->vector;
    int status = vector->words ? merger->inner->ops->update_vector(merger->inner, vector) : 0;
    vector->words = vector->run_count = 0;
    return status;
}

static bool extends_last_run(const struct ll_vector *vector, uint64_t offset)
{
    size_t last = vector->run_count - 1;
    return vector->run_count &&
           vector->runs[last].offset + vector->runs[last].words * vector->width == offset;
}

static bool has_room(const struct merger *merger, const struct block *block, uint64_t offset)
{
    const struct ll_vector *vector = &merger->vector;
    return vector->rank == block->rank && vector->op == block->op &&
           vector->width == block->width &&
           (vector->words + 1) * vector->width <= merger->inner->vector_bytes &&
           (vector->run_count < merger->inner->vector_runs || extends_last_run(vector, offset));
}

static int send_word(struct merger *merger, const struct block *block, int word)
{
    struct ll_vector *vector = &merger->vector;
    struct ll_transport *inner = merger->inner;
    uint64_t offset = block->offset + (uint64_t)word * block->width, value = block->values[word];
    if (!inner->ops->update_vector)
        return inner->ops->update(inner, block->op, block->rank, offset, value, block->width);
    if (!has_room(merger, block, offset)) {
        int status = send_vector(merger);
        if (status)
            return status;
        vector->rank = block->rank;
        vector->op = block->op;
        vector->width = block->width;
    }
    if (!extends_last_run(vector, offset)) {
        vector->runs[vector->run_count].offset = offset;
        vector->runs[vector->run_count++].words = 0;
    }
    vector->runs[vector->run_count - 1].words++;
    ll_store_word(&vector->values[vector->words++ * vector->width], value, vector->width);
    return 0;
}

static int send_block(struct merger *merger, struct block *block)
{
    int status = 0;
    for (; block->held; block->held &= block->held - 1)
        if (!status)
            status = send_word(merger, block, __builtin_ctzll(block->held));
    return status;
}

static int send_all(struct merger *merger)
{
    int status = 0;
    for (size_t i = 0; i < merger->used_count; i++) {
        int sent = send_block(merger, merger->used[i]);
        status = status ? status : sent;
    }
    merger->used_count = 0;
    return status ? status : send_vector(merger);
}

static inline void hold(struct block *block, uint64_t offset, uint64_t value)
{
    unsigned word = block->width == 4 ? offset % BLOCK_BYTES / 4 : offset % BLOCK_BYTES / 8;
    uint64_t bit = UINT64_C(1) << word;
    /* A mask in place of a branch, which random addresses would make unpredictable. */
    uint64_t keep = -(block->held >> word & 1);
    block->values[word] =
        (ll_apply(block->op, block->values[word], value) & keep) | (value & ~keep);
    block->held |= bit;
}

static struct block *block_for(struct merger *merger, int rank, uint64_t offset)
{
    return &merger->blocks[(offset / BLOCK_BYTES + (uint64_t)rank * RANK_SPREAD) % BLOCKS];
}

__attribute__((noinline)) static int start_block(struct merger *merger, int op, int rank,
                                                 uint64_t offset, uint64_t value, int width)
{
    struct block *block = block_for(merger, rank, offset);
    int status = 0;
    if (!block->held)
        merger->used[merger->used_count++] = block;
    else if (!(status = send_block(merger, block)))
        status = send_vector(merger); /* or the same word could come twice in one vector */
    block->offset = offset - offset % BLOCK_BYTES;
    block->rank = rank;
    block->op = op;
    block->width = width;
    hold(block, offset, value);
    return status;
}

static int update(struct ll_transport *transport, int op, int rank, uint64_t offset, uint64_t value,
                  int width)
{
    struct merger *merger = (struct merger *)transport;
    struct block *block = block_for(merger, rank, offset);
    if (!block->held || block->offset != offset - offset % BLOCK_BYTES || block->rank != rank ||
        block->op != op || block->width != width)
        return start_block(merger, op, rank, offset, value, width);
    hold(block, offset, value);
    return 0;
}

#define DEFINE_AFTER_SENDING(name, parameters, ...)             \
    static int name parameters                                  \
    {                                                           \
        struct merger *merger = (struct merger *)transport;     \
        struct ll_transport *inner = merger->inner;             \
        int status = send_all(merger);                          \
        return status ? status : inner->ops->name(__VA_ARGS__); \
    }

DEFINE_AFTER_SENDING(fetch, (struct ll_transport * transport, const struct ll_fetch *request),
                     inner, request)
DEFINE_AFTER_SENDING(copy, (struct ll_transport * transport, const struct ll_copy *request), inner,
                     request)
DEFINE_AFTER_SENDING(fence, (struct ll_transport * transport), inner)
DEFINE_AFTER_SENDING(quiet, (struct ll_transport * transport), inner)
DEFINE_AFTER_SENDING(barrier, (struct ll_transport * transport), inner)
DEFINE_AFTER_SENDING(progress, (struct ll_transport * transport), inner)

static int descriptor(struct ll_transport *transport)
{
    struct ll_transport *inner = ((struct merger *)transport)->inner;
    return inner->ops->descriptor ? inner->ops->descriptor(inner) : -ENOTSUP;
}

static void close_merger(struct ll_transport *transport, bool together)
{
    struct merger *merger = (struct merger *)transport;
    merger->inner->ops->close(merger->inner, together);
    free(merger);
}

static const struct ll_transport_ops ops = {.update = update,
                                            .fetch = fetch,
                                            .copy = copy,
                                            .fence = fence,
                                            .quiet = quiet,
                                            .barrier = barrier,
                                            .progress = progress,
                                            .descriptor = descriptor,
                                            .close = close_merger};

int ll_merge_wrap(struct ll_transport **transport)
{
    struct merger *merger = calloc(1, sizeof *merger);
    if (!merger)
        return ll_fail(ENOMEM, "no memory for merging updates");
    merger->inner = *transport;
    merger->transport = **transport;
    merger->transport.ops = &ops;
    merger->transport.thread_safe = false;
    *transport = &merger->transport;
    return 0;
}
