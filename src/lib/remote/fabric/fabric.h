/* The libfabric back end: what its files share. */
#ifndef LULL_LIB_REMOTE_FABRIC_FABRIC_H
#define LULL_LIB_REMOTE_FABRIC_FABRIC_H

#include "base/clock.h"
#include "lib/remote/launch/meeting.h"
#include "lib/remote/transport.h"

#include <pthread.h>
#include <rdma/fabric.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>

/* Words of Lull's own that follow each region. */
enum { LL_BARRIER_ROUNDS = 16 };
struct ll_fabric_control {
    uint64_t probe; /* updated to ask a peer for life, and to time the ways of completing */
    uint64_t arrivals[LL_BARRIER_ROUNDS];
};

struct ll_fabric_peer {
    fi_addr_t address;
    uint64_t base, key;
    pthread_spinlock_t *lock; /* of its queue on shm, once known: see guard.h */
    /* Where updates are read back: the offsets of the first and the last 64-bit word to read, and
     * how far apart they may be, which is 0 if there are none. */
    int64_t first, last, allowance;
};

/* Of the operations that the queue, or the counter, reports. */
struct ll_fabric_tally {
    uint64_t expected, completed;
};

struct ll_fabric {
    struct ll_transport transport;
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *addresses;
    struct fid_cq *queue;
    struct fid_cntr *counter;  /* counts this rank's operations; or NULL */
    struct fid_cntr *requests; /* counts what peers ask, where no descriptor tells; or NULL */
    struct fid_ep *endpoint;
    struct fid_mr *registration;
    int descriptor; /* of the queue, or -1 */
    size_t mapped_bytes;
    uint64_t control; /* the offset of the ll_fabric_control */

    bool reads_back; /* updates, to learn that they have arrived: see post.c */
    bool inject, selective;
    bool by_counter;   /* was asked for; injection may need `counter` even if not */
    bool shares_locks; /* with its peers */
    bool abandoned;    /* in the middle of a call: see guard.h */
    bool stuck;        /* the provider refused to close something */

    struct ll_fabric_peer *peers;
    int *to_read_back, to_read_back_count;
    uint64_t in_flight;
    struct ll_fabric_tally entries, counts;
    /* The provider owns an operation's context and operands until it has completed. */
    struct fi_context2 *contexts;
    unsigned char *staging;
    size_t staged, staging_bytes;
    uint64_t polls, seen_requests, barriers;
    uint64_t scratch[LL_VECTOR_BYTES / sizeof(uint64_t)]; /* for old values that nobody wants */
    int last_rank;                                        /* to name in an error */

    int failure;
    char failure_text[256];
};

static const enum fi_op ll_fabric_ops[LL_OP_COUNT] = {
    [LULL_ADD] = FI_SUM,         [LULL_AND] = FI_BAND,          [LULL_OR] = FI_BOR,
    [LULL_XOR] = FI_BXOR,        [LULL_SWAP] = FI_ATOMIC_WRITE, [LULL_READ] = FI_ATOMIC_READ,
    [LL_COMPARE_SWAP] = FI_CSWAP};

static inline enum fi_datatype ll_fabric_type(int width)
{
    return width == 4 ? FI_UINT32 : FI_UINT64;
}

/* The flag with which an operation that is waited for asks for an entry in the queue, or 0. */
static inline uint64_t ll_fabric_entry_flag(const struct ll_fabric *fabric)
{
    return fabric->by_counter && fabric->selective ? 0 : FI_COMPLETION;
}

static inline int64_t ll_fabric_due(const struct ll_fabric_tally *tally)
{
    return (int64_t)(tally->expected - tally->completed);
}

/* Positive while a completion is awaited. Even beside a counter every entry is, since a provider
 * may keep it in the operation's context until it has been read. */
static inline int64_t ll_fabric_awaited(const struct ll_fabric *fabric)
{
    return ll_max(ll_fabric_due(&fabric->entries), ll_fabric_due(&fabric->counts));
}

/* provider.c: the library, and the choice of a provider. */
int ll_fabric_find(const struct lull_remote_options *options, bool one_host, struct fi_info **info);
int ll_fabric_open_provider(struct ll_fabric *fabric);
void ll_fabric_free_info(struct fi_info *info);
/* Turns the result of the libfabric call `name` into 0, or an error with its code and text. */
int ll_fabric_check(const struct ll_fabric *fabric, const char *name, long code);

/* endpoint.c: all ranks together open one with a counter or without. */
int ll_fabric_connect(const struct lull_remote_options *options, const struct ll_meeting *meeting,
                      bool counter, struct ll_fabric **fabric);

/* close.c. Both return an earlier failure in `status` with its message, or else their own. */
int ll_fabric_close_endpoint(struct ll_fabric *fabric, int status);
int ll_fabric_disconnect(struct ll_fabric *fabric, int status);

/* complete.c. A failure is final: it closes the endpoint, so that no buffer is written later.
 * Both give the first one. */
int ll_fabric_fail(struct ll_fabric *fabric, int status);
int ll_fabric_failed(const struct ll_fabric *fabric);
int ll_fabric_progress(struct ll_transport *transport);
int ll_fabric_descriptor(struct ll_transport *transport);
int ll_fabric_await(struct ll_fabric *fabric, int (*poll)(void *), void *context);
int ll_fabric_await_completions(struct ll_fabric *fabric);

/* post.c */
int ll_fabric_update(struct ll_transport *transport, int op, int rank, uint64_t offset,
                     uint64_t value, int width);
int ll_fabric_update_vector(struct ll_transport *transport, const struct ll_vector *vector);
int ll_fabric_fetch(struct ll_transport *transport, struct ll_fetch request, uint64_t offset,
                    uint64_t value, void *old);
int ll_fabric_copy(struct ll_transport *transport, const struct ll_copy *request);
int ll_fabric_quiet(struct ll_transport *transport);

/* barrier.c */
int ll_fabric_barrier(struct ll_transport *transport);

#endif
