/* The OpenSHMEM back end: the region is a block of the symmetric heap. */
#ifndef LULL_REMOTE_SHMEM_SYMMETRIC_H
#define LULL_REMOTE_SHMEM_SYMMETRIC_H

#include "remote/direct.h"
#include "remote/loader.h"

#include <shmem.h>

#define LL_SHMEM_BOTH(X, name) X(shmem_uint_atomic_##name) X(shmem_ulong_atomic_##name)
// clang-format off
#define LL_SHMEM_FUNCTIONS(X) \
    X(shmem_init_thread) X(shmem_query_thread) X(shmem_my_pe) X(shmem_n_pes) X(shmem_align) \
    X(shmem_free) X(shmem_ptr) X(shmem_barrier_all) X(shmem_fence) X(shmem_quiet) \
    X(shmem_putmem_nbi) X(shmem_getmem_nbi) X(shmem_getmem) LL_SHMEM_BOTH(X, add) \
    LL_SHMEM_BOTH(X, and) LL_SHMEM_BOTH(X, or) LL_SHMEM_BOTH(X, xor) LL_SHMEM_BOTH(X, set) \
    LL_SHMEM_BOTH(X, fetch_add) LL_SHMEM_BOTH(X, swap) LL_SHMEM_BOTH(X, fetch) \
    X(shmem_ulong_atomic_compare_swap)
// clang-format on

struct ll_shmem_functions {
    LL_SHMEM_FUNCTIONS(LL_DECLARE_FUNCTION)
};

_Static_assert(sizeof(unsigned) == 4 && sizeof(unsigned long) == 8, "the two widths");

struct ll_shmem {
    union {
        struct ll_transport transport;
        struct ll_direct direct; /* where shmem_ptr() reaches every region */
    };
    uint32_t room; /* for operations before the next quiet */
    /* By enum lull_op. */
    void (*update32[LULL_READ])(unsigned *, unsigned, int);
    void (*update64[LULL_READ])(unsigned long *, unsigned long, int);
    int (*progress)(void); /* Open MPI's own, as OpenSHMEM has no call for it; or NULL */
    struct ll_shmem_functions call;
};

extern const struct ll_transport_ops ll_shmem_ops, ll_shmem_direct_ops;
int ll_shmem_close(struct ll_transport *transport, int status);

#endif
