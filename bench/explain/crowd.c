/* A job of any size on one host, in which all ranks wait in a barrier for rank 1: crowd RANKS
 *
 * A real MPI needs a cluster for a thousand ranks. With -DLIBRARY this is just enough of MPICH for
 * Lull to take it for one. Every rank ends when standard input does. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORLD = 0x44000000 };
void crowd_place(int rank, int size);
int MPI_Init(void *count, void *words);
int MPI_Barrier(int comm);

static int wait_for_the_end(void)
{
    return (int)read(STDIN_FILENO, &(char){0}, 1);
}

#ifdef LIBRARY
static int own_rank, own_size;
int MPIR_Dup_fn;

void crowd_place(int rank, int size)
{
    own_rank = rank;
    own_size = size;
}

int MPI_Init(void *count, void *words)
{
    return count || words;
}

int MPI_Barrier(int comm)
{
    return wait_for_the_end() || comm != WORLD;
}

int PMPI_Comm_rank(int comm, int *rank)
{
    *rank = own_rank;
    return comm != WORLD;
}

int PMPI_Comm_size(int comm, int *size)
{
    *size = own_size;
    return comm != WORLD;
}

int PMPI_Query_thread(int *level)
{
    return *level = 0;
}
#else
int main(int argc, char **argv)
{
    int size = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    for (int rank = 0; rank < size; rank++) {
        if (fork())
            continue;
        crowd_place(rank, size);
        MPI_Init(NULL, NULL);
        return rank == 1 ? wait_for_the_end() : MPI_Barrier(WORLD);
    }
    while (wait(NULL) > 0)
        continue;
    return 0;
}
#endif
