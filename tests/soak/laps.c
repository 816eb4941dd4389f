/* The soak's program. It runs laps of mixed communication until the file STOP exists, and prints
 * a checksum for each. Lap n repeats lap n - DISTINCT, so a short run vouches for a long one.
 *
 *   laps STOP DISTINCT [threads]      with `threads`, each lap runs in a new thread */
#include "laps.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int rank, ranks;
static uint64_t state, checksum;

int draw(int limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)(state >> 33) % limit;
}

void someone_is_late(void)
{
    int who = draw(ranks);
    struct timespec left = {0, 10000L << draw(13)};
    while (rank == who && nanosleep(&left, &left))
        continue;
}

void fill(double *values, int count)
{
    int offset = 1 + draw(1000);
    for (int i = 0; i < count; i++)
        values[i] = (rank % 2 ? 1e6 : 1e-3) / (offset + i + rank * 0.37);
}

void note(const void *bytes, size_t count)
{
    uint64_t hash = 1 + (uint64_t)rank;
    for (size_t i = 0; i < count; i++)
        hash = hash * 1000003 + ((const unsigned char *)bytes)[i];
    checksum += hash;
}

static void *run_steps(void *unused)
{
    for (int round = 0; round < 3; round++)
        for (int i = 0; steps[i]; i++) {
            someone_is_late();
            steps[i]();
        }
    return unused;
}

static uint64_t run_lap(long seed, bool in_thread)
{
    state = (uint64_t)seed;
    checksum = 0;
    pthread_t thread;
    if (!in_thread)
        run_steps(NULL);
    else if (pthread_create(&thread, NULL, run_steps, NULL) || pthread_join(thread, NULL))
        abort();
    return library_sum(checksum);
}

static void on_signal(int number)
{
    (void)number;
}

int main(int argc, char **argv)
{
    long distinct = argc >= 3 ? strtol(argv[2], NULL, 10) : 0;
    if (distinct < 1)
        return 2;
    library_start(argc > 3);
    /* Open MPI's OpenSHMEM has just set handlers that ignore the one and exit on the other. */
    signal(SIGTERM, SIG_DFL);
    /* Without SA_RESTART, so that every system call may be cut short. */
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    for (long lap = 0; lap < distinct || !library_sum(access(argv[1], F_OK) == 0); lap++) {
        uint64_t sum = run_lap(lap % distinct, argc > 3);
        if (rank == 0)
            dprintf(STDOUT_FILENO, "lap %016" PRIx64 "\n", sum);
    }
    library_end();
    return 0;
}
