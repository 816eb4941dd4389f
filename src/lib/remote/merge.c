/* The layer that holds updates back, combines those to one word, and sends neighbours together.
 * Only words that the program updated are sent, and each word's updates keep their order. */
#include "lib/remote/transport.h"

#include "base/error.h"

#include <stdlib.h>

/* A direct-mapped cache of blocks of the peers' regions. */
enum { BLOCK_BYTES = 256, BLOCK_WORDS = BLOCK_BYTES / 4, BLOCKS = 1024, RANK_SPREAD = 97 };

struct block {
    uint64_t key;  /* see key_of(); 0 while the block is free */
    uint64_t held; /* a bit for each word that has an update */
    uint64_t offset;
    int rank, op, width;
    /* Zero for a word with no update. An AND is held as the bits that it clears. */
    uint64_t values[BLOCK_WORDS];
};

struct merger {
    struct ll_transport transport;
    struct ll_transport *inner;
    /* The sum that the last update added to, which a hot counter reaches with no look-up. */
    uint64_t *hot, hot_offset;
    int hot_rank, hot_width; /* 0 if there is none */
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

/* Makes the vector's last run one that ends at `offset`, with room for another word. */
static int open_run(struct merger *merger, const struct block *block, uint64_t offset)
{
    struct ll_vector *vector = &merger->vector;
    size_t count = vector->run_count;
    bool fits = count && vector->rank == block->rank && vector->op == block->op &&
                vector->width == block->width &&
                (vector->words + 1) * vector->width <= merger->inner->vector_bytes;
    if (fits &&
        vector->runs[count - 1].offset + vector->runs[count - 1].words * vector->width == offset)
        return 0;
    int status = fits && count < merger->inner->vector_runs ? 0 : send_vector(merger);
    vector->rank = block->rank;
    vector->op = block->op;
    vector->width = block->width;
    vector->runs[vector->run_count].offset = offset;
    vector->runs[vector->run_count++].words = 0;
    return status;
}

static uint64_t take_value(struct block *block, size_t word)
{
    uint64_t value = block->values[word];
    block->values[word] = 0;
    return block->op == LULL_AND ? ~value : value;
}

/* Sends the block's first run of held words, or as much of it as a vector takes. */
static int send_run(struct merger *merger, struct block *block)
{
    struct ll_vector *vector = &merger->vector;
    struct ll_transport *inner = merger->inner;
    size_t word = __builtin_ctzll(block->held), width = block->width;
    uint64_t offset = block->offset + word * width, held = block->held;
    if (!inner->ops->update_vector) {
        block->held &= held - 1;
        return inner->ops->update(inner, block->op, block->rank, offset, take_value(block, word),
                                  block->width);
    }
    int status = open_run(merger, block, offset);
    size_t words = vector->words;
    do {
        ll_store_word(&vector->values[words++ * width], take_value(block, word++), block->width);
        held &= held - 1;
    } while (held && held >> word & 1 && (words + 1) * width <= inner->vector_bytes);
    vector->runs[vector->run_count - 1].words += words - vector->words;
    vector->words = words;
    block->held = held;
    return status;
}

static int send_block(struct merger *merger, struct block *block)
{
    int status = 0;
    while (block->held) {
        int sent = send_run(merger, block);
        status = status ? status : sent;
    }
    block->key = 0;
    return status;
}

static int send_all(struct merger *merger)
{
    int status = 0;
    for (size_t i = 0; i < merger->used_count; i++) {
        int sent = send_block(merger, merger->used[i]);
        status = status ? status : sent;
    }
    merger->used_count = merger->hot_width = 0;
    int sent = send_vector(merger);
    return status ? status : sent;
}

static inline void hold(struct merger *merger, struct block *block, int op, uint64_t offset,
                        uint64_t value, int width)
{
    unsigned word = offset % BLOCK_BYTES >> (width == 4 ? 2 : 3);
    uint64_t *held = &block->values[word];
    block->held |= UINT64_C(1) << word;
    *held = op == LULL_AND ? *held | ~value : ll_apply(op, *held, value);
    merger->hot = held;
    merger->hot_offset = offset;
    merger->hot_rank = block->rank;
    merger->hot_width = op == LULL_ADD ? width : 0;
}

/* Equal for the updates that one block can hold together. */
static inline uint64_t key_of(int op, int rank, uint64_t offset, int width)
{
    return (uint64_t)rank << LL_REGION_BITS | (offset - offset % BLOCK_BYTES) | op << 4 | width;
}

static inline struct block *block_for(struct merger *merger, int rank, uint64_t offset)
{
    return &merger->blocks[(offset / BLOCK_BYTES + (uint64_t)rank * RANK_SPREAD) % BLOCKS];
}

__attribute__((noinline)) static int start_block(struct merger *merger, int op, int rank,
                                                 uint64_t offset, uint64_t value, int width)
{
    struct block *block = block_for(merger, rank, offset);
    int status = 0;
    if (!block->key)
        merger->used[merger->used_count++] = block;
    else if (!(status = send_block(merger, block)))
        status = send_vector(merger); /* or the same word could come twice in one vector */
    block->key = key_of(op, rank, offset, width);
    block->offset = offset - offset % BLOCK_BYTES;
    block->rank = rank;
    block->op = op;
    block->width = width;
    hold(merger, block, op, offset, value, width);
    return status;
}

__attribute__((noinline)) static int look_up_and_hold(struct merger *merger, int op, int rank,
                                                      uint64_t offset, uint64_t value, int width)
{
    struct block *block = block_for(merger, rank, offset);
    if (block->key != key_of(op, rank, offset, width))
        return start_block(merger, op, rank, offset, value, width);
    hold(merger, block, op, offset, value, width);
    return 0;
}

static int update(struct ll_transport *transport, int op, int rank, uint64_t offset, uint64_t value,
                  int width)
{
    struct merger *merger = (struct merger *)transport;
    if (offset != merger->hot_offset || rank != merger->hot_rank || width != merger->hot_width ||
        op != LULL_ADD)
        return look_up_and_hold(merger, op, rank, offset, value, width);
    *merger->hot += value;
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

DEFINE_AFTER_SENDING(fetch,
                     (struct ll_transport * transport, struct ll_fetch request, uint64_t offset,
                      uint64_t value, void *old),
                     inner, request, offset, value, old)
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

static int close_merger(struct ll_transport *transport, int status)
{
    struct merger *merger = (struct merger *)transport;
    status = merger->inner->ops->close(merger->inner, status);
    free(merger);
    return status;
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
