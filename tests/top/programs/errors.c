/* Calls that fail where Lull would look at what they make. Prints how often the handler has run. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static int handled;

static void count(MPI_Comm *comm, int *error, ...)
{
    handled += comm && error;
}

int main(void)
{
    MPI_Errhandler handler;
    MPI_Comm made;
    MPI_Init(NULL, NULL);
    MPI_Comm_create_errhandler(count, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    memset(&made, 0x12, sizeof(MPI_Comm));
    MPI_Comm_create(MPI_COMM_WORLD, MPI_GROUP_NULL, &made);
    MPI_Comm_dup(MPI_COMM_WORLD, NULL);
    for (int i = 0; i < 3; i++)
        MPI_Isend(&i, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, NULL);
    MPI_Send_init(&handled, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, NULL);
    printf("%d\n", handled);
    return MPI_Finalize();
}
