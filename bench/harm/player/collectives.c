/* Steps of collective calls. */
#include "step.h"

/* The blocking call, or the non-blocking one and then the step's loop. */
#define EITHER(part, blocking, starting, ...)                      \
    do {                                                           \
        MPI_Request request;                                       \
        if ((part)->step.loop == W_block)                          \
            succeeded(part, blocking(__VA_ARGS__));                \
        else if (succeeded(part, starting(__VA_ARGS__, &request))) \
            complete(part, 1, &request);                           \
    } while (0)

void barrier(struct part *part)
{
    EITHER(part, MPI_Barrier, MPI_Ibarrier, part->comm);
}

void play_collective(struct part *part)
{
    char *out = part->out, *in = part->in;
    int count = part->count, root = part->round % part->ranks;
    MPI_Datatype type = part->type;
    MPI_Comm comm = part->comm;
    switch (part->step.call) {
    case W_bcast:
        EITHER(part, MPI_Bcast, MPI_Ibcast, part->rank == root ? out : in, count, type, root, comm);
        break;
    case W_reduce:
        EITHER(part, MPI_Reduce, MPI_Ireduce, out, in, count, type, MPI_SUM, root, comm);
        break;
    case W_allreduce:
        EITHER(part, MPI_Allreduce, MPI_Iallreduce, out, in, count, type, MPI_SUM, comm);
        break;
    case W_scan:
        EITHER(part, MPI_Scan, MPI_Iscan, out, in, count, type, MPI_SUM, comm);
        break;
    case W_gather:
        EITHER(part, MPI_Gather, MPI_Igather, out, count, type, in, count, type, root, comm);
        break;
    case W_scatter:
        EITHER(part, MPI_Scatter, MPI_Iscatter, out, count, type, in, count, type, root, comm);
        break;
    case W_allgather:
        EITHER(part, MPI_Allgather, MPI_Iallgather, out, count, type, in, count, type, comm);
        break;
    default:
        EITHER(part, MPI_Alltoall, MPI_Ialltoall, out, count, type, in, count, type, comm);
    }
}

/* A communicator whose ranks are not the world's, and a broadcast in it. */
void play_split(struct part *part)
{
    MPI_Comm half;
    int rank;
    if (!succeeded(part, MPI_Comm_split(part->comm, part->rank / 2 % 2, -part->rank, &half)))
        return;
    MPI_Comm_rank(half, &rank);
    note_data(part, &rank, sizeof rank);
    think(part);
    EITHER(part, MPI_Bcast, MPI_Ibcast, rank ? part->in : part->out, part->count, part->type, 0,
           half);
    succeeded(part, MPI_Comm_free(&half));
}
