/* An MPI program that makes its ranks wait in one family of calls, and prints a checksum of every
 * result, status and error class that any rank saw.
 *
 *   mpi_user CASE */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for affinity masks
#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows MPI_Wait and MPI_Waitall only.
#define WORLD MPI_COMM_WORLD
enum { LARGE = 1 << 20, DOUBLES = 1000, THREADS = 3 };

static int rank, size;
static _Atomic uint64_t sum;
static char *program;

static void note(const void *bytes, size_t count)
{
    uint64_t hash = 1;
    for (size_t i = 0; i < count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): an int as bytes
        hash = hash * 1000003 + ((const unsigned char *)bytes)[i];
    sum += hash;
}

static void note_int(int value)
{
    note(&value, sizeof value);
}

static void note_status(MPI_Status *status)
{
    int fields[3] = {status->MPI_SOURCE, status->MPI_TAG};
    MPI_Get_count(status, MPI_BYTE, &fields[2]);
    note(fields, sizeof fields);
}

/* Makes the others wait for long enough to sleep. */
static void hold(int who, long ms)
{
    struct timespec left = {ms / 1000, ms % 1000 * 1000000};
    while (rank == who && nanosleep(&left, &left))
        continue;
}

static void send_late(int tag)
{
    hold(0, 30);
    for (int to = 1; rank == 0 && to < size; to++)
        MPI_Send(&tag, 1, MPI_INT, to, tag, WORLD);
}

static void receive_by(int way)
{
    int value = 0, index = 0, count = 0;
    MPI_Status status;
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    MPI_Message message;
    requests[1] = MPI_REQUEST_NULL;
    if (way >= 3)
        MPI_Irecv(&value, 1, MPI_INT, 0, way, WORLD, &requests[1]);
    if (way == 1)
        MPI_Probe(0, way, WORLD, &status);
    if (way <= 1)
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, way, WORLD, &status);
    if (way == 2 && !MPI_Mprobe(0, way, WORLD, &message, &status))
        MPI_Mrecv(&value, 1, MPI_INT, &message, &status);
    if (way == 3)
        MPI_Wait(&requests[1], &status);
    if (way == 4)
        MPI_Waitall(1, &requests[1], &status);
    if (way == 5)
        MPI_Waitany(2, requests, &index, &status);
    if (way == 6)
        MPI_Waitsome(1, &requests[1], &count, &index, &status);
    note((int[]){value, index, count, requests[1] == MPI_REQUEST_NULL}, 4 * sizeof(int));
    note_status(&status);
}

static void point_to_point(void)
{
    for (int way = 0; way < 7; way++) {
        send_late(way);
        if (rank)
            receive_by(way);
    }
    static char out[LARGE], in[LARGE];
    MPI_Status status;
    memset(out, rank + 1, sizeof out);
    hold(1, 30);
    MPI_Sendrecv(out, LARGE, MPI_CHAR, (rank + 1) % size, 9, in, LARGE, MPI_CHAR,
                 (rank + size - 1) % size, 9, WORLD, &status);
    note(in, sizeof in);
    note_status(&status);
    hold(1, 30);
    if (rank == 0)
        MPI_Ssend(out, 5, MPI_CHAR, 1, 0, WORLD);
    if (rank == 1)
        MPI_Recv(in, 9, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(in, 1, MPI_CHAR, MPI_PROC_NULL, 0, WORLD, &status);
    note_status(&status);
}

/* Sums whose last bits depend on the order of their terms. */
static void collectives(void)
{
    double mine[DOUBLES], all[DOUBLES];
    for (int i = 0; i < DOUBLES; i++)
        mine[i] = 1.0 / (1 + i + rank * 0.37) * (rank % 2 ? 1e6 : 1e-3);
    MPI_Comm half;
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    for (int round = 0; round < 4; round++) {
        MPI_Comm comm = round % 2 ? half : WORLD;
        hold(round % size, 20);
        MPI_Allreduce(mine, all, DOUBLES, MPI_DOUBLE, MPI_SUM, comm);
        note(all, sizeof all);
        hold(0, 20);
        MPI_Bcast(mine, 10, MPI_DOUBLE, 0, comm);
        MPI_Scan(mine, all, DOUBLES, MPI_DOUBLE, MPI_SUM, comm);
        MPI_Alltoall(mine, 1, MPI_DOUBLE, all, 1, MPI_DOUBLE, comm);
        note(all, sizeof all);
        MPI_Request request;
        hold(1, 20);
        MPI_Ibarrier(comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(&half);
}

static void one_sided(void)
{
    int *counter, one = 1, seen = 0;
    MPI_Win window;
    MPI_Win_allocate(sizeof *counter, sizeof *counter, MPI_INFO_NULL, WORLD, &counter, &window);
    *counter = 0;
    hold(0, 60);
    MPI_Win_fence(0, window);
    MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    /* Rank 0 is asleep in the barrier when the others need it as their passive target. */
    for (int i = 0; rank && i < 5; i++) {
        hold(rank, 20);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Fetch_and_op(&one, &seen, MPI_INT, 0, 0, MPI_SUM, window);
        MPI_Win_unlock(0, window);
    }
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, window);
    note_int(*counter);
    MPI_Win_unlock(rank, window);
    MPI_Win_free(&window);
}

static void idle_loops(void)
{
    int value = 0, found = 0;
    MPI_Request request;
    hold(0, 150);
    send_late(1);
    if (rank) {
        while (!found)
            MPI_Iprobe(0, 1, WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Recv(&value, 1, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
    }
    hold(0, 150);
    send_late(2);
    if (rank)
        MPI_Irecv(&value, 1, MPI_INT, 0, 2, WORLD, &request);
    for (found = !rank; !found;)
        MPI_Test(&request, &found, MPI_STATUS_IGNORE);
    note_int(value);
}

/* A few nanoseconds of work between polls that never find anything. */
static void working_loop(void)
{
    uint64_t x = 1;
    for (int i = 0, found; i < 1000000; i++) {
        MPI_Iprobe(MPI_ANY_SOURCE, 77, WORLD, &found, MPI_STATUS_IGNORE);
        x = x * 6364136223846793005U + 1;
    }
    note(&x, sizeof x);
}

static void *converse(void *tag_pointer)
{
    int tag = *(int *)tag_pointer, value = tag;
    for (int round = 0; rank < 2 && round < 10; round++) {
        hold(0, 3 + 4 * tag);
        if (rank == 0)
            MPI_Send(&value, 1, MPI_INT, 1, tag, WORLD);
        MPI_Recv(&value, 1, MPI_INT, 1 - rank, tag, WORLD, MPI_STATUS_IGNORE);
        value = value * 3 + 1;
        if (rank == 1)
            MPI_Send(&value, 1, MPI_INT, 0, tag, WORLD);
    }
    note_int(value);
    return NULL;
}

static void threads(void)
{
    pthread_t ids[THREADS];
    int tags[THREADS];
    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        pthread_create(&ids[i], NULL, converse, &tags[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
}

static jmp_buf escape;

static void leave_by_longjmp(MPI_Comm *comm, int *code, ...)
{
    longjmp(escape, comm && code);
}

static void note_class(int code)
{
    int class = 0;
    MPI_Error_class(code, &class);
    note_int(class);
}

static void errors(void)
{
    int values[2] = {1, 2};
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    note_class(MPI_Send(values, 1, MPI_INT, size + 5, 0, WORLD));
    note_class(MPI_Recv(values, -1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE));
    hold(0, 100);
    errno = EDOM;
    if (rank == 0)
        MPI_Send(values, 2, MPI_INT, 1, 0, WORLD);
    if (rank == 1)
        note_class(MPI_Recv(values, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE));
    note_int(errno == EINTR || errno == ETIMEDOUT);

    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(leave_by_longjmp, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(escape))
        MPI_Send(values, 1, MPI_INT, size + 5, 0, WORLD);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    point_to_point();
}

static void spawn(void)
{
    MPI_Comm children;
    int value = 0;
    MPI_Comm_spawn(program, (char *[]){"child", NULL}, 2, MPI_INFO_NULL, 0, WORLD, &children,
                   MPI_ERRCODES_IGNORE);
    hold(0, 150);
    if (rank == 0) {
        MPI_Send(&size, 1, MPI_INT, 1, 0, children);
        MPI_Recv(&value, 1, MPI_INT, 1, 0, children, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(children);
    note_int(value);
    MPI_Comm_disconnect(&children);
}

static void child(void)
{
    MPI_Comm parent;
    int value = 0;
    MPI_Comm_get_parent(&parent);
    if (rank == 1) {
        MPI_Recv(&value, 1, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
        MPI_Send(&(int){value * 7}, 1, MPI_INT, 0, 0, parent);
    }
    MPI_Barrier(parent);
    MPI_Comm_disconnect(&parent);
    MPI_Finalize();
    exit(0);
}

static void on_signal(int number)
{
    (void)number;
}

static void signal_storm(void)
{
    timer_t timer;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGPROF}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{0, 200000}, {0, 200000}}, NULL);
    point_to_point();
    timer_delete(timer);
}

/* Known counts and sizes, with every argument that the standard ignores left invalid. */
static void counted(void)
{
    static double out[64], in[64];
    int counts[8] = {1, 1, 1, 1, 1, 1, 1, 1}, places[8] = {0, 1, 2, 3, 4, 5, 6, 7}, found;
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    for (int i = 0; i < 100; i++) {
        if (rank == 0)
            MPI_Send(out, 5, MPI_DOUBLE, 0, 0, reversed);
        if (rank == size - 1)
            MPI_Recv(in, 64, MPI_DOUBLE, MPI_ANY_SOURCE, 0, reversed, MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < 5000; i++)
        MPI_Iprobe(0, 77, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Allgather(MPI_IN_PLACE, 9, MPI_DATATYPE_NULL, in, 2, MPI_DOUBLE, WORLD);
    MPI_Scatter(out, 3, rank ? MPI_DATATYPE_NULL : MPI_DOUBLE, in, 3, MPI_DOUBLE, 0, WORLD);
    MPI_Alltoallv(out, counts, places, MPI_INT, in, counts, places, MPI_INT, WORLD);
    for (int words = 1; words <= 2; words++) {
        MPI_Datatype type;
        MPI_Type_contiguous(words, MPI_DOUBLE, &type);
        MPI_Type_commit(&type);
        MPI_Bcast(out, 1, type, 0, WORLD);
        MPI_Type_free(&type);
    }
    MPI_Comm_free(&reversed);
}

static void late_sender(void)
{
    hold(0, 1500);
    send_late(0);
    if (rank)
        receive_by(0);
}

static void local_calls(void)
{
    int key;
    MPI_Barrier(WORLD);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    for (int left = 2048 + 4; left--;) {
        note_int(MPI_Comm_set_attr(WORLD, key, NULL));
        note_int(MPI_Comm_delete_attr(WORLD, key));
    }
}

/* The bytes that are not zero in an array that is never set, less those next to the frame. */
__attribute__((noinline)) static int count_leftovers(void)
{
    char unset[800];
    __asm__ volatile("" : "=m"(unset));
    int count = 0;
    for (size_t i = 0; i < sizeof unset - 32; i++)
        count += unset[i] != 0;
    return count;
}

static void leftovers(void)
{
    MPI_Comm copy;
    int total;
    MPI_Comm_dup(WORLD, &copy);
    int count = count_leftovers();
    MPI_Allreduce(&rank, &total, 1, MPI_INT, MPI_SUM, copy);
    count += count_leftovers();
    MPI_Comm_free(&copy);
    count += count_leftovers();
    fprintf(stderr, "leftovers=%d\n", count);
}

/* Thousands of waits, each of which ends as soon as the other of two ranks gets to run. */
static void rally(void)
{
    for (int stroke = 0; stroke < 6000; stroke++) {
        int ball = stroke;
        if (stroke % 2 == rank)
            MPI_Send(&ball, 1, MPI_INT, !rank, 0, WORLD);
        else
            MPI_Recv(&ball, 1, MPI_INT, !rank, 0, WORLD, MPI_STATUS_IGNORE);
        note_int(ball);
    }
}

/* Again and again, all but rank 0 start out on one core. None may find its affinity changed. */
static void huddle(void)
{
    cpu_set_t given, start, found;
    sched_getaffinity(0, sizeof given, &given);
    CPU_ZERO(&start);
    for (int core = 0, skip = rank > 0; core < CPU_SETSIZE && !CPU_COUNT(&start); core++)
        if (CPU_ISSET(core, &given) && !skip--)
            CPU_SET(core, &start);
    for (int round = 0; round < 30; round++) {
        sched_setaffinity(0, sizeof start, &start);
        MPI_Barrier(WORLD);
        sched_setaffinity(0, sizeof given, &given);
        for (int step = 0; step < 500; step++)
            MPI_Barrier(WORLD);
        if (sched_getaffinity(0, sizeof found, &found) || !CPU_EQUAL(&found, &given))
            MPI_Abort(WORLD, 1);
    }
}

static void killed(void)
{
    hold(1, 200);
    if (rank == 1)
        raise(SIGKILL);
    MPI_Recv(&size, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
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
    } cases[] = {CASE(point_to_point), CASE(collectives),  CASE(one_sided), CASE(idle_loops),
                 CASE(working_loop),   CASE(threads),      CASE(errors),    CASE(spawn),
                 CASE(child),          CASE(signal_storm), CASE(killed),    CASE(counted),
                 CASE(late_sender),    CASE(local_calls),  CASE(rally),     CASE(leftovers),
                 CASE(huddle)};
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) != 0)
            continue;
        int provided;
        program = argv[0];
        MPI_Init_thread(NULL, NULL,
                        cases[i].run == threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                        &provided);
        MPI_Comm_rank(WORLD, &rank);
        MPI_Comm_size(WORLD, &size);
        cases[i].run();
        uint64_t mine = sum * (uint64_t)(rank + 1), all = 0;
        MPI_Reduce(&mine, &all, 1, MPI_UINT64_T, MPI_SUM, 0, WORLD);
        if (rank == 0)
            printf("checksum=%016llx\n", (unsigned long long)all);
        return MPI_Finalize();
    }
    return 2;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
