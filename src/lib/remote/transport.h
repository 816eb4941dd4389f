/* The table of operations that each back end fills, and that each layer above one wraps.
 * Arguments have been checked by the time they get here. A width is 4 or 8 bytes. */
#ifndef LULL_LIB_REMOTE_TRANSPORT_H
#define LULL_LIB_REMOTE_TRANSPORT_H

#include <lull/remote.h>
#include <stdbool.h>
#include <string.h>

/* An offset has at most this many bits. */
enum { LL_REGION_BITS = 40 };

/* Follows the operations of enum lull_op. */
enum { LL_COMPARE_SWAP = LULL_READ + 1, LL_OP_COUNT };

/* Fits a register, so that a fetch reaches its back end by jumps alone. */
struct ll_fetch {
    uint8_t op, width;
    bool wait;
    int rank;
};

struct ll_copy {
    bool put, wait;
    int rank;
    uint64_t offset;
    void *buffer;
    size_t bytes;
};

/* Updates to runs of neighbouring words on one rank. `values` holds them all, packed. */
enum { LL_VECTOR_RUNS = 8, LL_VECTOR_BYTES = 2048 };
struct ll_vector {
    int op, width, rank;
    size_t run_count, words;
    struct {
        uint64_t offset;
        size_t words;
    } runs[LL_VECTOR_RUNS];
    unsigned char values[LL_VECTOR_BYTES];
};

struct ll_transport;

struct ll_transport_ops {
    int (*update)(struct ll_transport *, int op, int rank, uint64_t offset, uint64_t value,
                  int width);
    int (*update_vector)(struct ll_transport *, const struct ll_vector *); /* or NULL */
    /* A compare-and-swap finds the value that it expects in *old. */
    int (*fetch)(struct ll_transport *, struct ll_fetch, uint64_t offset, uint64_t value,
                 void *old);
    int (*copy)(struct ll_transport *, const struct ll_copy *);
    int (*fence)(struct ll_transport *);
    int (*quiet)(struct ll_transport *);
    int (*barrier)(struct ll_transport *);
    /* Answers peers. Returns 1 if any asked something, and 0 if none did or there is no telling. */
    int (*progress)(struct ll_transport *);
    /* A descriptor that a peer's next request makes readable, -EAGAIN if one is waiting already,
     * or -ENOTSUP. May be NULL. */
    int (*descriptor)(struct ll_transport *);
    /* Collective only if `status` is 0. An earlier failure is returned, and keeps its message. */
    int (*close)(struct ll_transport *, int status);
};

/* How a waiting rank may give up its core. */
enum ll_rest {
    LL_REST_ENGINE, /* as the wait engine says */
    LL_REST_AWAKE,  /* never by sleeping: peers may need this rank, and nothing would tell it */
    LL_REST_BLOCK,  /* on the descriptor, at once */
};

struct ll_transport {
    const struct ll_transport_ops *ops;
    int rank, ranks;
    void *region;
    int64_t timeout;
    enum ll_rest rest;
    int polls_to_look; /* how many polls it may take to finish what is ready; 0 means 1 */
    bool unattended;   /* peers reach the region with no help from this rank */
    bool thread_safe;  /* as it is, without a lock */
    size_t vector_runs, vector_bytes; /* the most in one update_vector */
    struct lull_remote_info info;
    struct ll_transport *locker; /* of a back end: the layer for threads above it, or NULL */
};

struct lull_remote {
    struct ll_transport *top;     /* the outermost layer */
    struct ll_transport *backend; /* the innermost */
    uint64_t region_bytes;
    int ranks;
    struct ll_transport_ops ops; /* of `top`, copied to spare each operation a dependent load */
};

static inline void ll_remote_set_top(struct lull_remote *remote, struct ll_transport *top)
{
    remote->top = top;
    remote->ops = *top->ops;
}

struct ll_meeting;

/* The back ends. All ranks call one together, with the defaults filled in. */
int ll_local_open(const struct lull_remote_options *, const struct ll_meeting *,
                  struct ll_transport **);
int ll_fabric_open(const struct lull_remote_options *, const struct ll_meeting *,
                   struct ll_transport **);
int ll_mpich_open(const struct lull_remote_options *, struct ll_transport **);
int ll_openmpi_open(const struct lull_remote_options *, struct ll_transport **);
int ll_shmem_open(const struct lull_remote_options *, struct ll_transport **);

/* The layers. Each replaces *transport with a wrapper that owns it. */
int ll_merge_wrap(struct ll_transport **transport);
int ll_threads_wrap(struct ll_transport **transport, bool serve);

/* ll_remote_wait() for a back end's barrier. Other threads may make calls between its polls, since
 * the ranks that it waits for may be waiting for those. */
int ll_threads_await_ranks(struct ll_transport *backend, int (*poll)(void *context), void *context,
                           int64_t timeout);

/* Returns 0 if the place is inside a region. */
int ll_remote_check_place(const struct lull_remote *remote, int rank, uint64_t offset,
                          uint64_t bytes, uint64_t alignment);

static inline void ll_store_word(void *to, uint64_t value, int width)
{
    uint32_t narrow = (uint32_t)value;
    if (width == 4)
        memcpy(to, &narrow, sizeof narrow);
    else
        memcpy(to, &value, sizeof value);
}

static inline uint64_t ll_load_word(const void *from, int width)
{
    uint32_t narrow;
    uint64_t wide;
    if (width == 4) {
        memcpy(&narrow, from, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, from, sizeof wide);
    return wide;
}

/* What an update leaves in a word, and so also what two updates of one kind amount to. */
static inline uint64_t ll_apply(int op, uint64_t word, uint64_t value)
{
    switch (op) {
    case LULL_ADD:
        return word + value;
    case LULL_AND:
        return word & value;
    case LULL_OR:
        return word | value;
    case LULL_XOR:
        return word ^ value;
    default:
        return value;
    }
}

#endif
