/* A program that uses MPI itself, before, between and after its use of a remote. */
#include <lull/remote.h>
#include <mpi.h>
#include <stdio.h>

static int add_ranks(enum lull_remote_api api)
{
    struct lull_remote_options options = {.size = sizeof options, .region_bytes = 8, .api = api};
    struct lull_remote *remote;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (lull_remote_open(&options, &remote) || lull_remote_rank(remote) != rank ||
        lull_remote_update64(remote, LULL_ADD, 0, 0, rank + 1) || lull_remote_barrier(remote))
        return 1;
    if (rank == 0)
        printf("%d\n", (int)*(uint64_t *)lull_remote_region(remote));
    return lull_remote_close(remote) || MPI_Barrier(MPI_COMM_WORLD);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    if (add_ranks(LULL_OVER_AUTO) || add_ranks(LULL_OVER_MPI) || add_ranks(LULL_OVER_FABRIC)) {
        fprintf(stderr, "%s\n", lull_error());
        return 1;
    }
    return MPI_Finalize();
}
