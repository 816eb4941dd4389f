/* An ordinary OpenMP program, for `lull bench threads`.
 *
 * openmp_load LOOPS GAP_US ROUNDS: each round is so many parallel loops of about 60 us, and then a
 * sleep. It prints the wall and CPU time of the rounds, and a sum whose last bits depend on the
 * number of threads and the schedule. */
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 1024, ITEMS_PER_THREAD = 32, STEPS_PER_ITEM = 1000 };

static double seconds(clockid_t clock)
{
    struct timespec t;
    clock_gettime(clock, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static double item(uint64_t state)
{
    for (int k = 0; k < STEPS_PER_ITEM; k++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    return 1 / (1 + (double)(state >> 40));
}

/* A reduction clause would add the parts in whichever order they end. */
static double loop(int threads, long number)
{
    static double parts[MOST_THREADS];
#pragma omp parallel num_threads(threads)
    {
        double part = 0;
#pragma omp for schedule(static) nowait
        for (int i = 0; i < threads * ITEMS_PER_THREAD; i++)
            part += item((uint64_t)(number + i + 1));
        parts[omp_get_thread_num()] = part;
    }
    double sum = 0;
    for (int i = 0; i < threads; i++)
        sum += parts[i];
    return sum;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: openmp_load LOOPS GAP_US ROUNDS\n", stderr);
        return 2;
    }
    long loops = atol(argv[1]), gap = atol(argv[2]), rounds = atol(argv[3]);
    int threads = omp_get_max_threads() < MOST_THREADS ? omp_get_max_threads() : MOST_THREADS;
    double sum = loop(threads, 0);
    double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (long round = 0; round < rounds; round++) {
        for (long i = 0; i < loops; i++)
            sum += loop(threads, round * loops + i);
        if (gap)
            nanosleep(&(struct timespec){gap / 1000000, gap % 1000000 * 1000}, NULL);
    }
    printf("wall=%.6f cpu=%.6f sum=%a\n", seconds(CLOCK_MONOTONIC) - wall,
           seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu, sum);
    return 0;
}
