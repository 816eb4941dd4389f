/* Just enough of an MPI with the standard ABI that also exports a name of Open MPI's own. It prints
 * the communicator that it is asked about. */
#include <stdint.h>
#include <stdio.h>

#ifdef USER
int MPI_Init(int *argc, char ***argv);

int main(void)
{
    return MPI_Init(NULL, NULL);
}
#else
char ompi_mpi_comm_world[8];

int PMPI_Init(void)
{
    return 0;
}

int MPI_Init(void)
{
    return 0;
}

int PMPI_Abi_get_version(int *major, int *minor)
{
    *major = 1;
    return *minor = 0;
}

int PMPI_Comm_rank(uintptr_t comm, int *rank)
{
    printf("world %#lx\n", comm);
    return *rank = 0;
}

int PMPI_Comm_size(uintptr_t comm, int *size)
{
    (void)comm;
    *size = 1;
    return 0;
}

int PMPI_Query_thread(int *level)
{
    return *level = 0;
}
#endif
