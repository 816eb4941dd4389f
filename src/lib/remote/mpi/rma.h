/* The MPI RMA back end. Whatever includes this is compiled once for each MPI's ABI. */
#ifndef LULL_LIB_REMOTE_MPI_RMA_H
#define LULL_LIB_REMOTE_MPI_RMA_H

#include "lib/remote/direct.h"
#include "lib/remote/loader.h"

#include <mpi.h>

#ifdef OPEN_MPI
#define LL_MPI_NAME(name) ll_openmpi_##name
#else
#define LL_MPI_NAME(name) ll_mpich_##name
#endif

// clang-format off
#define LL_MPI_FUNCTIONS(X) \
    X(MPI_Initialized) X(MPI_Finalized) X(MPI_Init_thread) X(MPI_Query_thread) X(MPI_Finalize) \
    X(MPI_Error_string) X(MPI_Comm_dup) X(MPI_Comm_free) X(MPI_Comm_rank) X(MPI_Comm_size) \
    X(MPI_Comm_set_errhandler) X(MPI_Allreduce) X(MPI_Ibarrier) X(MPI_Test) X(MPI_Iprobe) \
    X(MPI_Comm_split_type) X(MPI_Win_allocate_shared) X(MPI_Win_allocate) X(MPI_Win_free) \
    X(MPI_Win_set_errhandler) X(MPI_Win_lock_all) X(MPI_Win_unlock_all) X(MPI_Win_flush) \
    X(MPI_Win_flush_all) X(MPI_Win_sync) X(MPI_Put) X(MPI_Get) X(MPI_Accumulate) \
    X(MPI_Fetch_and_op) X(MPI_Compare_and_swap) X(MPI_Win_get_attr) X(MPI_Win_shared_query)
// clang-format on

struct ll_mpi_functions {
    LL_MPI_FUNCTIONS(LL_DECLARE_FUNCTION)
};

enum { LL_MPI_NO_RANK = -1, LL_MPI_MANY_RANKS = -2 };

struct ll_mpi {
    union {
        struct ll_transport transport;
        struct ll_direct direct; /* with a shared window */
    };
    MPI_Win window;
    MPI_Comm ranks;
    MPI_Op ops[LULL_READ + 1];
    MPI_Datatype words[2], byte; /* words of 4 and 8 bytes */
    int target;                  /* of the operations in flight, or one of the two above */
    /* Operands must stay put until the flush. Their room is the window. */
    uint64_t *staging, *staged, *staging_end;
    struct ll_mpi_functions call;
};

extern const struct ll_transport_ops LL_MPI_NAME(ops), LL_MPI_NAME(direct_ops);
int LL_MPI_NAME(close)(struct ll_transport *transport, int status);

/* The error, with MPI's code and text, for a call that returned other than MPI_SUCCESS. */
__attribute__((cold)) int LL_MPI_NAME(fail)(const struct ll_mpi *mpi, const char *name, int code);

static inline int ll_mpi_check(const struct ll_mpi *mpi, const char *name, int code)
{
    return code == MPI_SUCCESS ? 0 : LL_MPI_NAME(fail)(mpi, name, code);
}

/* Needs `mpi` in scope. */
#define LL_MPI_CALL(name, ...) ll_mpi_check(mpi, #name, mpi->call.name(__VA_ARGS__))

#endif
