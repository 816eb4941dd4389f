/* One-sided communication: each rank has a region of memory that every rank can read, write and
 * update atomically, over shared memory, libfabric, OpenSHMEM or MPI RMA.
 *
 * A place is a rank and a byte offset into its region. One that lies outside the region gives
 * -ERANGE, and a misaligned word -EINVAL, before anything is sent. After a transport's error, or
 * -ETIMEDOUT from a peer that does not answer, the only useful call is lull_remote_close().
 *
 * One thread at a time may use a remote, unless it was opened with LULL_REMOTE_THREADS. */
#ifndef LULL_REMOTE_H
#define LULL_REMOTE_H

#include <lull/lull.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum lull_remote_api {
    LULL_OVER_AUTO,  /* LOCAL on one host; else FABRIC, or MPI where there is no libfabric */
    LULL_OVER_LOCAL, /* the processor's atomics. Children forked later share the rank's regions */
    LULL_OVER_FABRIC,
    LULL_OVER_SHMEM,
    LULL_OVER_MPI,
};

enum lull_remote_flags {
    /* Updates may be held back, combined and sent as vectors, until any other kind of call. */
    LULL_REMOTE_MERGE = 1,
    /* Any number of threads may call at once. */
    LULL_REMOTE_THREADS = 2,
    /* Answer peers while the program is busy, from a thread where the transport needs one.
     * Without it a rank may answer only while it is inside a call. Implies THREADS. */
    LULL_REMOTE_SERVE = 4,
};

enum lull_choice { LULL_CHOICE_AUTO, LULL_CHOICE_ON, LULL_CHOICE_OFF };

/* How libfabric is driven. AUTO asks the provider, and measures where there is a choice.
 * A fixed choice that the provider lacks gives -ENOTSUP with the reason. */
struct lull_fabric_choices {
    enum lull_choice inject;    /* send small updates with no completion of their own */
    enum lull_choice counter;   /* complete by a counter; OFF: by a queue */
    enum lull_choice selective; /* ask for queue entries only where they are needed */
    enum lull_choice block;     /* wait on a descriptor; OFF: never sleep; AUTO: the wait engine */
};

/* Gives `all` every rank's `bytes` from `mine`, in the order of ranks. 0 or a negative errno. */
typedef int (*lull_gather_fn)(void *context, const void *mine, void *all, size_t bytes);

/* Zero chooses the default in every field but `size` and `region_bytes`. All ranks give the same
 * values, but for `rank` and `gather_context`. */
struct lull_remote_options {
    size_t size;           /* sizeof(struct lull_remote_options) */
    uint64_t region_bytes; /* up to 1 TiB */
    enum lull_remote_api api;
    uint32_t flags;       /* of enum lull_remote_flags */
    const char *provider; /* libfabric's, such as "tcp;ofi_rxm" */
    int64_t timeout_ns;   /* a peer that is silent for this long counts as dead; default 30 s */
    uint64_t window;      /* the most operations in flight, up to 65,536; default 1,024 */
    struct lull_fabric_choices fabric;

    /* For LOCAL and FABRIC ranks that the program starts itself. Otherwise the ranks are those of
     * mpiexec or oshrun, and a process with no launcher is the only rank. */
    lull_gather_fn gather;
    void *gather_context;
    int rank, ranks;
};

struct lull_remote;

/* All ranks call this together. Regions start as zeros. Returns -ENOTSUP if this host lacks the
 * library, the provider or a choice that was asked for. */
LULL_API int lull_remote_open(const struct lull_remote_options *options,
                              struct lull_remote **remote);

/* All ranks call this together: it is a barrier. Returns its error, or one in closing the
 * transport, and frees `remote` even so. A forked child must not call it. NULL is allowed. */
LULL_API int lull_remote_close(struct lull_remote *remote);

LULL_API int lull_remote_rank(const struct lull_remote *remote);
LULL_API int lull_remote_ranks(const struct lull_remote *remote);

/* This rank's region, aligned for any integer. Read what peers wrote after a barrier or a wait.
 * It goes with `remote`. */
LULL_API void *lull_remote_region(const struct lull_remote *remote);

/* What was chosen. The text lives as long as `remote`. */
struct lull_remote_info {
    size_t size; /* set to sizeof(struct lull_remote_info) before the call */
    enum lull_remote_api api;
    uint32_t window;
    const char *provider; /* libfabric's provider, or the library's name */
    struct lull_fabric_choices fabric;
};
LULL_API int lull_remote_info(const struct lull_remote *remote, struct lull_remote_info *info);

/* Sums wrap around, so signed integers work too. Use one width for one word. */
enum lull_op { LULL_ADD, LULL_AND, LULL_OR, LULL_XOR, LULL_SWAP, LULL_READ };

/* Starts an atomic update, with any operation but LULL_READ. It is done after the next quiet. */
LULL_API int lull_remote_update32(struct lull_remote *remote, enum lull_op op, int rank,
                                  uint64_t offset, uint32_t value);
LULL_API int lull_remote_update64(struct lull_remote *remote, enum lull_op op, int rank,
                                  uint64_t offset, uint64_t value);

/* Does an atomic operation and gives the word's old value. */
LULL_API int lull_remote_fetch32(struct lull_remote *remote, enum lull_op op, int rank,
                                 uint64_t offset, uint32_t value, uint32_t *old);
LULL_API int lull_remote_fetch64(struct lull_remote *remote, enum lull_op op, int rank,
                                 uint64_t offset, uint64_t value, uint64_t *old);

/* Stores `value` if the word equals `expected`, and gives the old value either way. */
LULL_API int lull_remote_compare_swap32(struct lull_remote *remote, int rank, uint64_t offset,
                                        uint32_t expected, uint32_t value, uint32_t *old);
LULL_API int lull_remote_compare_swap64(struct lull_remote *remote, int rank, uint64_t offset,
                                        uint64_t expected, uint64_t value, uint64_t *old);

/* Copy bytes, not atomically. A put has arrived when it returns. */
LULL_API int lull_remote_put(struct lull_remote *remote, int rank, uint64_t offset,
                             const void *source, size_t bytes);
LULL_API int lull_remote_get(struct lull_remote *remote, int rank, uint64_t offset, void *target,
                             size_t bytes);

/* The same without waiting: leave `old`, `source` and `target` alone until the next quiet. */
LULL_API int lull_remote_start_fetch32(struct lull_remote *remote, enum lull_op op, int rank,
                                       uint64_t offset, uint32_t value, uint32_t *old);
LULL_API int lull_remote_start_fetch64(struct lull_remote *remote, enum lull_op op, int rank,
                                       uint64_t offset, uint64_t value, uint64_t *old);
LULL_API int lull_remote_start_compare_swap32(struct lull_remote *remote, int rank, uint64_t offset,
                                              uint32_t expected, uint32_t value, uint32_t *old);
LULL_API int lull_remote_start_compare_swap64(struct lull_remote *remote, int rank, uint64_t offset,
                                              uint64_t expected, uint64_t value, uint64_t *old);
LULL_API int lull_remote_start_put(struct lull_remote *remote, int rank, uint64_t offset,
                                   const void *source, size_t bytes);
LULL_API int lull_remote_start_get(struct lull_remote *remote, int rank, uint64_t offset,
                                   void *target, size_t bytes);

/* Updates and puts started before a fence reach their rank before those started after it. */
LULL_API int lull_remote_fence(struct lull_remote *remote);

/* Waits until everything that this rank started is done, at its target too. */
LULL_API int lull_remote_quiet(struct lull_remote *remote);

/* A quiet, then a wait for all ranks. One thread of each rank calls it. */
LULL_API int lull_remote_barrier(struct lull_remote *remote);

/* Answers peers once, without waiting. */
LULL_API int lull_remote_progress(struct lull_remote *remote);

enum lull_test { LULL_EQ, LULL_NE, LULL_LT, LULL_LE, LULL_GT, LULL_GE };

/* Waits until a word of this rank's region compares so with `value`, both unsigned. Gives
 * -ETIMEDOUT, which harms nothing, after `timeout_ns`; 0 means the timeout of the options. */
LULL_API int lull_remote_wait_until32(struct lull_remote *remote, uint64_t offset,
                                      enum lull_test test, uint32_t value, int64_t timeout_ns);
LULL_API int lull_remote_wait_until64(struct lull_remote *remote, uint64_t offset,
                                      enum lull_test test, uint64_t value, int64_t timeout_ns);

static inline int lull_remote_increment32(struct lull_remote *remote, int rank, uint64_t offset)
{
    return lull_remote_update32(remote, LULL_ADD, rank, offset, 1);
}

static inline int lull_remote_increment64(struct lull_remote *remote, int rank, uint64_t offset)
{
    return lull_remote_update64(remote, LULL_ADD, rank, offset, 1);
}

#ifdef __cplusplus
}
#endif

#endif
