/* An OpenSHMEM program that waits in the way that its argument names, and prints a checksum of
 * everything that it was given. With -DHYBRID it uses MPI too. */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <shmem.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#ifdef HYBRID
#include <mpi.h>
#endif

enum { ELEMENTS = 100, ROUNDS = 3000 };

static int me, pes;
static long *heap; /* of ELEMENTS zeros */
static uint64_t checksum;

static void mix(long double value)
{
    double parts[2] = {(double)value, (double)(value - (double)value)};
    for (size_t i = 0; i < sizeof parts; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): doubles as bytes
        checksum = (checksum ^ ((const unsigned char *)parts)[i]) * 0x100000001b3;
}

/* Open MPI's shmem_calloc lets a quick PE write before a slow one has cleared its memory. */
static void *zeros(size_t size)
{
    void *memory = shmem_calloc(1, size);
    shmem_barrier_all();
    return memory;
}

static void first_is_late(void)
{
    struct timespec left = {0, 200000000};
    while (me == 0 && nanosleep(&left, &left))
        continue;
}

static void first_signals(long *flag)
{
    first_is_late();
    for (int pe = 1; me == 0 && pe < pes; pe++)
        shmem_long_p(flag, 40 + pe, pe);
}

static void barrier(void)
{
    first_is_late();
    errno = EDOM;
    shmem_barrier_all();
    mix(errno);
}

static void wait_until(void)
{
    first_signals(heap);
    if (me)
        shmem_long_wait_until(heap, SHMEM_CMP_GT, 0);
    mix(*heap);
}

static void test_loop(void)
{
    first_signals(heap);
    if (me)
        while (!shmem_long_test(heap, SHMEM_CMP_GT, 0))
            continue;
    mix(*heap);
}

static void working_loop(void)
{
    for (long i = 0; i < 200000; i++) {
        shmem_long_atomic_inc(&heap[1], me);
        mix(shmem_long_test(heap, SHMEM_CMP_GT, 0));
    }
}

static void lock(void)
{
    if (me == 0)
        shmem_set_lock(heap);
    shmem_barrier_all();
    first_is_late();
    if (me)
        shmem_set_lock(heap);
    shmem_long_p(&heap[1], shmem_long_g(&heap[1], 0) + me + 1, 0);
    shmem_clear_lock(heap);
    shmem_barrier_all();
    mix(heap[1]);
}

static void reduction(void)
{
    static double mine[ELEMENTS], sums[ELEMENTS], work[ELEMENTS + SHMEM_REDUCE_MIN_WRKDATA_SIZE];
    static long sync[SHMEM_REDUCE_SYNC_SIZE];
    for (int i = 0; i < SHMEM_REDUCE_SYNC_SIZE; i++)
        sync[i] = SHMEM_SYNC_VALUE;
    for (int i = 0; i < ELEMENTS; i++)
        mine[i] = 1.0 / (3 + i + 7 * me);
    shmem_barrier_all();
    first_is_late();
    shmem_double_sum_to_all(sums, mine, ELEMENTS, 0, 0, pes, work, sync);
    for (int i = 0; i < ELEMENTS; i++)
        mix(sums[i]);
}

/* A static variable is reached only while its PE, which has fallen asleep by then, is running. */
static void sleeping_target(void)
{
    static long counter;
    first_is_late();
    for (int i = 0; me == 0 && i < ROUNDS; i++)
        mix(shmem_long_atomic_fetch_add(&counter, i, 1));
    shmem_barrier_all();
    mix(counter);
}

/* Every shape of call: values in each kind of register, and arguments on the stack. */
static void values(void)
{
    struct {
        long double wide;
        double middle;
        float narrow;
        short shorts[8];
    } *place = zeros(sizeof *place);
    const short source[] = {1, -2, 3, -4};
    shmem_ctx_t context = SHMEM_CTX_DEFAULT;
    for (int i = 1; me == 0 && i <= 10; i++) {
        shmem_longdouble_p(&place->wide, 1.0L / (2 + i), 1);
        shmem_ctx_double_p(context, &place->middle, 1.0 / (6 + i), 1);
        shmem_float_atomic_set(&place->narrow, 1.0F / (float)(8 + i), 1);
        shmem_ctx_short_iput(context, place->shorts, source, 2, 1, 4, 1);
        shmem_quiet();
        mix(shmem_ctx_longdouble_g(context, &place->wide, 1));
        mix(shmem_double_atomic_swap(&place->middle, 2.5 * i, 1));
        mix(shmem_float_g(&place->narrow, 1));
        mix(shmem_short_g(&place->shorts[6], 1));
        mix(shmem_long_atomic_compare_swap(heap, i - 1, i, 1));
    }
    barrier();
    mix(place->wide + place->middle + place->narrow);
}

static void late_calloc(void)
{
    first_is_late();
    mix(*(char *)zeros(1));
}

static void ignore(int signal_number)
{
    (void)signal_number;
}

static void signal_storm(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    wait_until();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static void *wait_for(void *flag)
{
    if (me)
        shmem_long_wait_until(flag, SHMEM_CMP_GT, 0);
    return NULL;
}

static void threads(void)
{
    pthread_t other;
    pthread_create(&other, NULL, wait_for, &heap[1]);
    wait_until();
    first_signals(&heap[1]);
    pthread_join(other, NULL);
    mix(heap[1]);
}

#ifdef HYBRID
static void hybrid(void)
{
    int sum = 0;
    first_is_late();
    MPI_Allreduce(&me, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    mix(sum);
    wait_until();
}
#endif

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    {"barrier", barrier},
    {"wait_until", wait_until},
    {"test_loop", test_loop},
    {"working_loop", working_loop},
    {"lock", lock},
    {"reduction", reduction},
    {"sleeping_target", sleeping_target},
    {"late_calloc", late_calloc},
    {"values", values},
    {"signal_storm", signal_storm},
    {"threads", threads},
    {"start_pes", wait_until},
#ifdef HYBRID
    {"hybrid", hybrid},
#endif
};

int main(int argc, char **argv)
{
    void (*run)(void) = NULL;
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++)
        run = strcmp(argv[1], cases[i].name) ? run : cases[i].run;
    if (!run)
        return 2;
#ifdef HYBRID
    MPI_Init(&argc, &argv);
#endif
    int level = 0;
    if (run == threads)
        shmem_init_thread(SHMEM_THREAD_MULTIPLE, &level);
    else if (!strcmp(argv[1], "start_pes"))
        start_pes(0);
    else
        shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    heap = zeros(ELEMENTS * sizeof *heap);
    run();

    uint64_t *total = (uint64_t *)&heap[ELEMENTS - 1];
    shmem_uint64_atomic_xor(total, checksum * (2 * (uint64_t)me + 1), 0);
    shmem_barrier_all();
    if (me == 0)
        printf("checksum=%016" PRIx64 "\n", *total);
    shmem_finalize(); /* Open MPI's ends MPI too. */
    return 0;
}
