/* Jobs that hang, or look as if they did: stuck CASE. A comment marks each line that a test names.
 */
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
static int rank, size, value;

static void receive(int from, int tag)
{
    MPI_Recv(&value, 1, MPI_INT, from, tag, WORLD, MPI_STATUS_IGNORE); /* receive */
}

static void *send_late(void *unused)
{
    pause();
    MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD);
    return unused;
}

static void cycle(void)
{
    if (rank == 1 || rank == 2)
        receive(3 - rank, 7);
    MPI_Barrier(WORLD); /* barrier */
}

static void straggler(void)
{
    if (rank == 1)
        pause();
    MPI_Barrier(WORLD);
}

static void late_then_stuck(void)
{
    for (int step = 0;; step++) {
        if (rank == 1 && step == 10)
            pause();
        usleep(rank ? 0 : 10000);
        MPI_Barrier(WORLD);
    }
}

static void wrong_tag(void)
{
    MPI_Send(&value, 1, MPI_INT, 1 - rank, 1, WORLD);
    receive(1 - rank, 2);
}

static void wildcard(void)
{
    if (!rank)
        receive(MPI_ANY_SOURCE, MPI_ANY_TAG);
    else if (rank == 1)
        receive(0, 0);
    else
        pause();
}

static void helper(void)
{
    if (!rank)
        pthread_create(&(pthread_t){0}, NULL, send_late, NULL);
    receive(1 - rank, 0);
}

static void finalized(void)
{
    if (rank)
        receive(0, 0);
}

/* Ranks 1 and 2 have given their part and gone on to other work. */
static void reduction(void)
{
    if (rank == 3)
        pause();
    MPI_Reduce(&rank, &value, 1, MPI_INT, MPI_SUM, 0, WORLD);
    pause();
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's own type
static void combine_slowly(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    pause();
}

/* Rank 1's part has come before rank 0 asks for it. */
static int send_slowly(MPI_Comm comm, int key, void *attribute, void *state)
{
    (void)comm, (void)key, (void)attribute, (void)state;
    sleep(60);
    return MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD);
}

static void slow_callback(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, send_slowly, &key, NULL);
    if (rank)
        receive(0, 0);
    else
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void slow_operation(void)
{
    MPI_Op operation;
    MPI_Op_create(combine_slowly, 1, &operation);
    usleep(rank ? 0 : 300000);
    MPI_Reduce(&rank, &value, 1, MPI_INT, operation, 0, WORLD);
    MPI_Barrier(WORLD);
}

static void crossed(void)
{
    MPI_Comm copies[2];
    MPI_Comm_dup(WORLD, &copies[0]);
    MPI_Comm_dup(WORLD, &copies[1]);
    MPI_Barrier(copies[rank % 2]);
    MPI_Barrier(copies[1 - rank % 2]);
}

static void head_to_head(void)
{
    static char large[64 << 20];
    MPI_Send(large, sizeof large, MPI_CHAR, 1 - rank, 0, WORLD);
}

/* Rank 1's message has come, and it waits for rank 0, which is held up by rank 2 alone. */
static void partly_met(void)
{
    MPI_Request requests[2];
    if (rank == 2)
        pause();
    if (rank == 1) {
        MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD);
        receive(0, 0);
    }
    MPI_Irecv(&value, 1, MPI_INT, 1, 0, WORLD, &requests[0]);
    MPI_Irecv(&size, 1, MPI_INT, 2, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
}

/* Rank 0 has taken rank 1's messages, so that waits for rank 2 alone. */
static void after_wildcard(void)
{
    MPI_Request requests[2];
    if (rank == 2)
        pause();
    if (!rank) {
        receive(MPI_ANY_SOURCE, 0);
        receive(1, 0);
        receive(1, 1);
    }
    MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD);
    MPI_Issend(&value, 1, MPI_INT, 0, 0, WORLD, &requests[0]);
    MPI_Irecv(&size, 1, MPI_INT, 2, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
}

static void polling(void)
{
    MPI_Request request;
    MPI_Irecv(&value, 1, MPI_INT, 1 - rank, 0, WORLD, &request);
    for (int done = 0; !done; size++)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE); /* test */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
#define CASE(name)  \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(cycle),           CASE(straggler),     CASE(wrong_tag),
                 CASE(wildcard),        CASE(helper),        CASE(finalized),
                 CASE(reduction),       CASE(crossed),       CASE(polling),
                 CASE(head_to_head),    CASE(partly_met),    CASE(slow_operation),
                 CASE(late_then_stuck), CASE(slow_callback), CASE(after_wildcard)};
    int single = argc > 1 && !strcmp(argv[1], "slow_operation");
    MPI_Init_thread(&argc, &argv, single ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &value);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(argv[1], cases[i].name))
            cases[i].run();
    return MPI_Finalize();
}
