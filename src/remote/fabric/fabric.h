/* The libfabric back end: what its files share. */
#ifndef LULL_REMOTE_FABRIC_FABRIC_H
#define LULL_REMOTE_FABRIC_FABRIC_H

#include "remote/launch/meeting.h"
#include "remote/transport.h"

#include <pthread.h>
#include <rdma/fabric.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>

/* Words of Lull's own that follow each region. */
enum { LL_BARRIER_ROUNDS = 16 };
struct ll_fabric_control {
    uint64_t probe; /* read to flush a peer, and updated to time the ways of completing */
    uint64_t arrivals[LL_BARRIER_ROUNDS];
};

struct ll_fabric_peer {
    fi_addr_t address;
    uint64_t base, key;
    pthread_spinlock_t *lock; /* of its queue on shm, once known: see guard.h */
    bool unflushed; /* it has updates whose completion here does not show that they arrived */
    bool listed;    /* in `to_flush` */
};

struct ll_fabric {
    struct ll_transport transport;
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *addresses;
    struct fid_cq *queue;
    struct fid_cntr *counter;  /* NULL when the queue completes operations */
    struct fid_cntr *requests; /* counts what peers ask, where no descriptor tells; or NULL */
    struct fid_ep *endpoint;   /* NULL after a failure */
    struct fid_mr *registration;
    int descriptor; /* of the queue, or -1 */
    size_t mapped_bytes;
    uint64_t control; /* the offset of the ll_fabric_control */

    bool ordered; /* a fetch from a peer comes after earlier atomics to it */
    bool inject, selective;
    bool shares_locks; /* with its peers */
    bool abandoned;    /* in the middle of a call: see guard.h */

    struct ll_fabric_peer *peers;
    int *to_flush, to_flush_count;
    /* Operations, and those of them that the counter or the queue will report. */
    uint64_t in_flight, expected, completed;
    /* Operands must stay put while their operation is in flight. */
    unsigned char *staging;
    size_t staged, staging_bytes;
    uint64_t polls, seen_requests, barriers, scratch;
    int last_rank; /* to name in an error */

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

/* provider.c: the library, and the choice of a provider. */
int ll_fabric_find(const struct lull_remote_options *options, bool one_host, struct fi_info **info);
int ll_fabric_open_provider(struct ll_fabric *fabric);
void ll_fabric_free_info(struct fi_info *info);
/* Turns the result of the libfabric call `name` into 0, or an error with its code and text. */
int ll_fabric_check(const struct ll_fabric *fabric, const char *name, long code);

/* endpoint.c: all ranks together open one with a counter or without. */
int ll_fabric_connect(const struct lull_remote_options *options, const struct ll_meeting *meeting,
                      bool counter, struct ll_fabric **fabric);
void ll_fabric_disconnect(struct ll_fabric *fabric);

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
