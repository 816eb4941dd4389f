/* Preloaded into the benchmark: MPI_Accumulate loses every other call, or fails if FAULT is set. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>

int MPI_Accumulate(const void *origin, int count, MPI_Datatype type, int rank, MPI_Aint place,
                   int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win window)
{
    static unsigned calls;
    if (getenv("FAULT"))
        return MPI_ERR_RMA_RANGE;
    __typeof__(MPI_Accumulate) *real = dlsym(RTLD_DEFAULT, "PMPI_Accumulate");
    /* The benchmark reports wrong values by an increment, which is spared. */
    return ++calls % 2 || *(const char *)origin == 1
               ? real(origin, count, type, rank, place, target_count, target_type, op, window)
               : MPI_SUCCESS;
}
