/* The OpenSHMEM back end: the region is a block of the symmetric heap. */
#ifndef LULL_LIB_REMOTE_SHMEM_SYMMETRIC_H
#define LULL_LIB_REMOTE_SHMEM_SYMMETRIC_H

#include "lib/remote/direct.h"
#include "lib/remote/shmem/api.h"

struct ll_shmem {
    union {
        struct ll_transport transport;
        struct ll_direct direct; /* where shmem_ptr() reaches every region */
    };
    uint32_t room; /* for operations before the next quiet */
    /* By enum lull_op. A fetch or a start that the library cannot do is NULL. */
    ll_shmem_uint_update *update32[LULL_READ];
    ll_shmem_ulong_update *update64[LULL_READ];
    ll_shmem_uint_fetch *fetch32[LULL_READ];
    ll_shmem_ulong_fetch *fetch64[LULL_READ];
    ll_shmem_uint_start *start32[LULL_READ];
    ll_shmem_ulong_start *start64[LULL_READ];
    struct ll_shmem_functions call;
};

/* library.c: loads Open MPI's library or Sandia's, and starts it unless the program has. */
int ll_shmem_start(struct ll_shmem_functions *call, const char **title);
/* The remotes that the ranks have opened, and not closed together. */
extern int ll_shmem_unclosed;

extern const struct ll_transport_ops ll_shmem_ops, ll_shmem_direct_ops;
int ll_shmem_close(struct ll_transport *transport, int status);

#endif
