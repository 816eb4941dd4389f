/* Ways of waiting in MPI. Rank 0 is late; rank 1 prints what its process used meanwhile: seconds of
 * CPU time, and how often it slept.
 *
 *   mpi_waits CASE */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for RUSAGE_THREAD
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows MPI_Wait and MPI_Waitall only.
#define WORLD world
enum { LATE_US = 600000, THREADS = 3, HANDOFFS = 300, POLLS = 2000, BRIEF_WAITS = 5000 };
static int rank, value;
static MPI_Comm world;

static void send_late(int messages)
{
    usleep(LATE_US);
    for (int tag = 0; tag < messages; tag++)
        MPI_Send(&value, 1, MPI_INT, 1, tag, WORLD);
}

static void collective(void)
{
    usleep(rank ? 0 : LATE_US);
    MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);
}

static void *serve(void *tag)
{
    int got;
    MPI_Probe(MPI_ANY_SOURCE, *(int *)tag, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&got, 1, MPI_INT, 0, *(int *)tag, WORLD, MPI_STATUS_IGNORE);
    return NULL;
}

static void receive(void)
{
    if (rank)
        serve(&(int){0});
    else
        send_late(1);
}

/* The first late message shows that waits are no longer brief. */
static void late_after_prompt(void)
{
    enum { PROMPT = 100, LATE = 6 };
    for (int i = 0; i < PROMPT + LATE; i++) {
        if (rank) {
            serve(&(int){0});
            continue;
        }
        if (i >= PROMPT)
            usleep(LATE_US / 3);
        MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD);
    }
}

static void threads(void)
{
    pthread_t ids[THREADS];
    int tags[THREADS] = {0, 1, 2};
    if (!rank)
        send_late(THREADS);
    for (int i = 0; rank && i < THREADS; i++)
        pthread_create(&ids[i], NULL, serve, &tags[i]);
    for (int i = 0; rank && i < THREADS; i++)
        pthread_join(ids[i], NULL);
}

static void idle_loop(void)
{
    if (!rank) {
        send_late(1);
        return;
    }
    MPI_Request request;
    MPI_Irecv(&value, 1, MPI_INT, 0, 0, WORLD, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

/* It looks idle by any clock, but what ends it rings nobody. */
static void watching_loop(void)
{
    static volatile int stop;
    if (!rank) {
        send_late(1);
        return;
    }
    for (int found = 0; !found && !stop;)
        MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static _Atomic int baton;

static void *pass_baton(void *first)
{
    for (int pass = first != NULL; pass < 2 * HANDOFFS; pass += 2) {
        while (baton != pass)
            sched_yield();
        baton++;
    }
    return NULL;
}

/* After a long run of polls, two threads on one core take turns by their own yields. */
static void own_yields(void)
{
    for (int i = 0, found; i < POLLS; i++)
        MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE);
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_t other;
    pthread_create(&other, NULL, pass_baton, &other);
    pass_baton(NULL);
    pthread_join(other, NULL);
}

static void brief_waits(void)
{
    for (int i = 0, sum; i < BRIEF_WAITS; i++) {
        for (volatile int work = 0; work < (rank + i) % 3 * 2000; work++)
            continue;
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    }
}

static void count_error(MPI_Comm *comm, int *code, ...)
{
    value++;
}

/* The late rank's exchange fails at once, though it has sent its message. */
static void truncated(void)
{
    int out[2] = {0};
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    usleep(rank ? 0 : LATE_US);
    MPI_Sendrecv(out, 1 + rank, MPI_INT, !rank, 0, &value, 1, MPI_INT, !rank, 0, WORLD,
                 MPI_STATUS_IGNORE);
}

static void errors(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    int word, failed = MPI_Send(&word, 1, MPI_INT, 7, 0, WORLD) != 0;
    failed += MPI_Recv(&word, 1, MPI_INT, 7, 0, WORLD, MPI_STATUS_IGNORE) != 0;
    failed += MPI_Recv(&word, -1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE) != 0;
    failed += MPI_Probe(0, -5, WORLD, MPI_STATUS_IGNORE) != 0;
    if (rank)
        printf("failed=%d handled=%d\n", failed, value);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"collective", collective},
                 {"receive", receive},
                 {"threads", threads},
                 {"idle_loop", idle_loop},
                 {"errors", errors},
                 {"watching_loop", watching_loop},
                 {"own_yields", own_yields},
                 {"brief_waits", brief_waits},
                 {"late_after_prompt", late_after_prompt},
                 {"truncated", truncated}};
    int level = strcmp(argv[1], "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;
#ifdef IN_SESSION
    MPI_Session session;
    MPI_Group group;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &world);
    MPI_Group_free(&group);
#else
    MPI_Init_thread(&argc, &argv, level, &level);
    world = MPI_COMM_WORLD;
#endif
    MPI_Comm_rank(WORLD, &rank);
    MPI_Barrier(WORLD);
    struct rusage before, after;
    getrusage(RUSAGE_THREAD, &before);
    clock_t cpu = clock();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(argv[1], cases[i].name))
            cases[i].run();
    getrusage(RUSAGE_THREAD, &after);
    if (rank == 1)
        printf("%f %ld\n", (double)(clock() - cpu) / CLOCKS_PER_SEC,
               after.ru_nvcsw - before.ru_nvcsw);
#ifdef IN_SESSION
    return MPI_Comm_free(&world) || MPI_Session_finalize(&session);
#else
    return MPI_Finalize();
#endif
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
