/* Waits for MPI in a thread with a cancellation pending or on a painted stack.
 *
 *   mpi_guest cancelled|stack
 */
#include "stack_depth.h"

#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static int rank, size;

static void be_late(void)
{
    if (rank == size - 1)
        usleep(30000);
}

static void *talk(void *sum)
{
    int value = rank, done = 0;
    MPI_Request request;
    be_late();
    MPI_Sendrecv_replace(&value, 1, MPI_INT, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    be_late();
    for (int to = 0; rank == size - 1 && to < rank; to++)
        MPI_Send(&value, 1, MPI_INT, to, 1, MPI_COMM_WORLD);
    if (rank < size - 1)
        MPI_Recv(&value, 1, MPI_INT, size - 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    be_late();
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    while (!done)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    for (int step = 0; step < 20; step++)
        MPI_Allreduce(&value, sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return NULL;
}

/* The libraries' own waits have cancellation points, so this makes a call that does not wait. */
static void *ask_while_cancelled(void *answer)
{
    pthread_cancel(pthread_self());
    MPI_Comm_size(MPI_COMM_WORLD, answer);
    return NULL;
}

int main(int argc, char **argv)
{
    int level, answer = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (!strcmp(argv[1], "stack")) {
        unsigned long depth = stack_depth_of(talk, &answer), deepest = 0;
        MPI_Reduce(&depth, &deepest, 1, MPI_UNSIGNED_LONG, MPI_MAX, 0, MPI_COMM_WORLD);
        if (rank == 0)
            printf("%lu\n", deepest);
    } else {
        pthread_t thread;
        void *ending = NULL;
        pthread_create(&thread, NULL, ask_while_cancelled, &answer);
        pthread_join(thread, &ending);
        printf("size=%d cancelled=%d\n", answer, ending == PTHREAD_CANCELED);
        talk(&answer);
    }
    return MPI_Finalize();
}
