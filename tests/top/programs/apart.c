/* Ranks that never communicate, of which rank 1 has most to do. */
#include <mpi.h>
#include <unistd.h>

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    usleep(rank == 1 ? 600000 : 10000);
    return MPI_Finalize();
}
