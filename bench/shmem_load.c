/* shmem_load: an ordinary OpenSHMEM program that waits, or that does nothing but atomics.
 *
 *   shmem_load CASE
 *
 * Prints one figure. For an idle-* case it is the CPU seconds of all PEs while PE 0 sleeps for 2 s.
 * For the others it is the seconds that one operation takes, remote completion included. */
#include <shmem.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static int me, pes;
static long *counter, *flag, *cpu_ns, static_counter;

static double seconds(clockid_t id)
{
    struct timespec t;
    clock_gettime(id, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static void in_barrier(void)
{
    /* Every case ends in one. */
}

static void in_wait_until(void)
{
    shmem_long_wait_until(flag, SHMEM_CMP_EQ, 1);
}

static void in_test_loop(void)
{
    while (!shmem_long_test(flag, SHMEM_CMP_EQ, 1))
        continue;
}

static void sleep_2s(long count)
{
    (void)count;
    nanosleep(&(struct timespec){2, 0}, NULL);
}

static void add(long count)
{
    for (long i = 0; i < count; i++)
        shmem_long_atomic_add(counter, 1, 1);
}

static void fetch_add(long count)
{
    for (long i = 0; i < count; i++)
        shmem_long_atomic_fetch_add(counter, 1, 1);
}

static void add_and_quiet(long count)
{
    for (long i = 0; i < count; i++) {
        shmem_long_atomic_add(counter, 1, 1);
        shmem_quiet();
    }
}

/* Unlike the heap, static variables are reached only through the target's progress loop. */
static void static_fetch_add(long count)
{
    for (long i = 0; i < count; i++)
        shmem_long_atomic_fetch_add(&static_counter, 1, 1);
}

static const struct load {
    const char *name;
    void (*first_pe)(long count);
    void (*others)(void);
    long count;
} loads[] = {
    {"idle-barrier", sleep_2s, in_barrier, 0},
    {"idle-wait", sleep_2s, in_wait_until, 0},
    {"idle-test", sleep_2s, in_test_loop, 0},
    {"add", add, in_barrier, 4000000},
    {"add-watched", add, in_wait_until, 4000000},
    {"fetch-add", fetch_add, in_barrier, 4000000},
    {"add-quiet", add_and_quiet, in_barrier, 2000000},
    {"static-fetch-add", static_fetch_add, in_barrier, 300000},
};

/* Returns false if PE 1 does not hold every update. */
static bool measure(const struct load *load)
{
    shmem_barrier_all();
    double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    if (me == 0) {
        load->first_pe(load->count);
        shmem_quiet();
        wall = seconds(CLOCK_MONOTONIC) - wall;
        for (int pe = 1; pe < pes; pe++)
            shmem_long_atomic_set(flag, 1, pe);
    } else {
        load->others();
    }
    shmem_barrier_all();
    shmem_long_atomic_add(cpu_ns, (long)((seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) * 1e9), 0);
    shmem_barrier_all();
    if (me == 0)
        printf("%.4e\n", load->count ? wall / (double)load->count : (double)*cpu_ns * 1e-9);
    return me != 1 || *counter + static_counter == load->count;
}

int main(int argc, char **argv)
{
    shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    const struct load *load = NULL;
    for (size_t i = 0; argc == 2 && i < sizeof loads / sizeof *loads; i++)
        if (!strcmp(argv[1], loads[i].name))
            load = &loads[i];
    /* A cache line each, so that watching the flag does not slow the counter. */
    counter = shmem_calloc(48, sizeof *counter);
    const char *problem = !load      ? "name one of the cases in shmem_load.c"
                          : pes < 2  ? "it needs two PEs or more"
                          : !counter ? "there is no symmetric memory"
                                     : NULL;
    if (!problem) {
        flag = counter + 16;
        cpu_ns = counter + 32;
        problem = measure(load) ? NULL : "updates were lost";
    }
    if (problem)
        fprintf(stderr, "shmem_load: %s\n", problem);
    shmem_finalize();
    return problem != NULL;
}
