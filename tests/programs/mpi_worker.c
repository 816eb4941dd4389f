/* Each rank works for 0.2 s of CPU time, waits while rank 0 sleeps, and ends without exit's
 * handlers, as Python's os._exit does. */
#include <mpi.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
    int rank, size;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (clock_t until = clock() + CLOCKS_PER_SEC / 5; clock() < until;)
        continue;
    if (!rank && size > 1)
        sleep(1);
    MPI_Barrier(MPI_COMM_WORLD);
    _exit(MPI_Finalize());
}
