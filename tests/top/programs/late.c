/* One rank is late for a barrier: late RANK [RANK_OF_A_SPAWNED_PAIR] */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

void meet(int is_late);
__attribute__((noinline)) void meet(int is_late)
{
    usleep(is_late ? 40000 : 10000);
    MPI_Barrier(MPI_COMM_WORLD); /* meet */
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_get_parent(&other);
    if (argc > 2)
        MPI_Comm_spawn(argv[0], argv + 2, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                       MPI_ERRCODES_IGNORE);
    for (int i = 0; i < 8; i++)
        meet(rank == strtol(argv[1], NULL, 10));
    if (other != MPI_COMM_NULL)
        MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
