/* The MPI steps of a lap: point-to-point calls, collectives, polling loops and one-sided access. */
#include "laps.h"

#include <mpi.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows MPI_Wait and MPI_Waitall only.
#define WORLD MPI_COMM_WORLD
enum { LARGEST_SHIFT = 16, MOST = 1 << LARGEST_SHIFT };

static double out[MOST], in[MOST];
static int next, previous;
static MPI_Win window;
static long *counter;

/* Sizes lie on both sides of the point at which a send needs its receiver awake. */
static int prepare(int largest_shift)
{
    int count = 1 << draw(largest_shift + 1);
    fill(out, count);
    return count;
}

static void note_input(int count)
{
    note(in, (size_t)count * sizeof *in);
}

static void ring(void)
{
    int count = prepare(LARGEST_SHIFT);
    MPI_Sendrecv(out, count, MPI_DOUBLE, next, 1, in, count, MPI_DOUBLE, previous, 1, WORLD,
                 MPI_STATUS_IGNORE);
    note_input(count);
}

static void all_to_one(void)
{
    int count = prepare(LARGEST_SHIFT), root = draw(ranks);
    if (rank != root)
        MPI_Ssend(out, count, MPI_DOUBLE, root, 2, WORLD);
    for (int i = 1; rank == root && i < ranks; i++) {
        MPI_Status status;
        MPI_Probe(MPI_ANY_SOURCE, 2, WORLD, &status);
        MPI_Recv(in, count, MPI_DOUBLE, status.MPI_SOURCE, 2, WORLD, MPI_STATUS_IGNORE);
        note_input(count);
    }
}

static void polls(void)
{
    int count = prepare(LARGEST_SHIFT), done = 0;
    MPI_Request send, receive;
    MPI_Isend(out, count, MPI_DOUBLE, next, 3, WORLD, &send);
    while (!done)
        MPI_Iprobe(previous, 3, WORLD, &done, MPI_STATUS_IGNORE);
    someone_is_late();
    MPI_Irecv(in, count, MPI_DOUBLE, previous, 3, WORLD, &receive);
    for (done = 0; !done;)
        MPI_Test(&receive, &done, MPI_STATUS_IGNORE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    note_input(count);
}

static void collectives(void)
{
    int count = prepare(10);
    MPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, WORLD);
    note_input(count);
    someone_is_late();
    MPI_Request request;
    MPI_Ialltoall(out, 1, MPI_DOUBLE, in, 1, MPI_DOUBLE, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    note_input(ranks);
}

static void subgroups(void)
{
    int count = prepare(10);
    MPI_Comm half;
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    someone_is_late();
    MPI_Bcast(out, count, MPI_DOUBLE, 0, half);
    note(out, (size_t)count * sizeof *out);
    MPI_Comm_free(&half);
}

/* The target is asleep in the barrier when the others need it. */
static void one_sided(void)
{
    int target = draw(ranks);
    long amount = draw(1000) + rank, zero = 0, seen = 0;
    if (rank != target) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
        MPI_Accumulate(&amount, 1, MPI_LONG, target, 0, 1, MPI_LONG, MPI_SUM, window);
        MPI_Win_unlock(target, window);
    }
    MPI_Barrier(WORLD);
    if (rank == target) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
        MPI_Fetch_and_op(&zero, &seen, MPI_LONG, target, 0, MPI_REPLACE, window);
        MPI_Win_unlock(target, window);
    }
    MPI_Barrier(WORLD);
    note(&seen, sizeof seen);
}

void (*const steps[])(void) = {ring, all_to_one, polls, collectives, subgroups, one_sided, NULL};

void library_start(bool threads)
{
    int provided;
    MPI_Init_thread(NULL, NULL, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
    MPI_Win_allocate(64, sizeof *counter, MPI_INFO_NULL, WORLD, &counter, &window);
    *counter = 0;
    MPI_Barrier(WORLD);
}

uint64_t library_sum(uint64_t mine)
{
    uint64_t sum = 0;
    MPI_Allreduce(&mine, &sum, 1, MPI_UINT64_T, MPI_SUM, WORLD);
    return sum;
}

void library_end(void)
{
    MPI_Win_free(&window);
    MPI_Finalize();
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
