/* shmem_load: an ordinary OpenSHMEM program that waits, or that does nothing but atomics.
 *
 *   shmem_load CASE
 *
 * An idle-* case prints the CPU seconds of all PEs while PE 0 sleeps for 2 s. The others print the
 * seconds that one operation takes, remote completion included, and then the ratio of that to the
 * same through the pshmem_ names, which no tool hooks. Both are medians over alternating blocks. */
#include <pshmem.h>
#include <shmem.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BLOCKS = 401, BLOCK = 1000 };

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

/* Defines name(direct), which runs one block of operations by one set of names or the other. */
#define BLOCK_OF(name, call, ...)                  \
    static void name(bool direct)                  \
    {                                              \
        for (int i = 0; direct && i < BLOCK; i++)  \
            p##call(__VA_ARGS__);                  \
        for (int i = 0; !direct && i < BLOCK; i++) \
            call(__VA_ARGS__);                     \
    }
BLOCK_OF(add, shmem_long_atomic_add, counter, 1, 1)
BLOCK_OF(fetch_add, shmem_long_atomic_fetch_add, counter, 1, 1)
/* Unlike the heap, static variables are reached only through the target's progress loop. */
BLOCK_OF(static_fetch_add, shmem_long_atomic_fetch_add, &static_counter, 1, 1)

static void add_and_quiet(bool direct)
{
    for (int i = 0; direct && i < BLOCK; i++) {
        pshmem_long_atomic_add(counter, 1, 1);
        pshmem_quiet();
    }
    for (int i = 0; !direct && i < BLOCK; i++) {
        shmem_long_atomic_add(counter, 1, 1);
        shmem_quiet();
    }
}

static const struct load {
    const char *name;
    void (*block)(bool direct); /* PE 0's work; NULL if it sleeps */
    void (*others)(void);
} loads[] = {
    {"idle-barrier", NULL, in_barrier},       {"idle-wait", NULL, in_wait_until},
    {"idle-test", NULL, in_test_loop},        {"add", add, in_barrier},
    {"add-watched", add, in_wait_until},      {"fetch-add", fetch_add, in_barrier},
    {"add-quiet", add_and_quiet, in_barrier}, {"static-fetch-add", static_fetch_add, in_barrier},
};

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double values[BLOCKS])
{
    qsort(values, BLOCKS, sizeof *values, by_value);
    return values[BLOCKS / 2];
}

static double time_block(const struct load *load, bool direct)
{
    double start = seconds(CLOCK_MONOTONIC);
    load->block(direct);
    shmem_quiet();
    return (seconds(CLOCK_MONOTONIC) - start) / BLOCK;
}

static void print_rate(const struct load *load)
{
    double times[BLOCKS], ratios[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        times[i] = time_block(load, false);
        ratios[i] = times[i] / time_block(load, true);
    }
    printf("%.4e %.4f\n", median(times), median(ratios));
}

/* Returns false if PE 1 does not hold every update. */
static bool measure(const struct load *load)
{
    shmem_barrier_all();
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    if (me)
        load->others();
    else if (load->block)
        print_rate(load);
    else
        nanosleep(&(struct timespec){2, 0}, NULL);
    for (int pe = 1; me == 0 && pe < pes; pe++)
        shmem_long_atomic_set(flag, 1, pe);
    shmem_barrier_all();
    shmem_long_atomic_add(cpu_ns, (long)((seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) * 1e9), 0);
    shmem_barrier_all();
    if (me == 0 && !load->block)
        printf("%.4e\n", (double)*cpu_ns * 1e-9);
    return me != 1 || *counter + static_counter == (load->block ? 2 * BLOCKS * BLOCK : 0);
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
