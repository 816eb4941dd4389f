/* gpu-load: an ordinary launch-and-wait program, which `lull bench wait` drives over its pipes.
 *
 *   gpu-load cuda|opencl stock|blocking|john
 *
 * It prints the device's name. To the input line "calibrate" it answers with the kernel's rounds
 * per nanosecond. For "CYCLES RATE CORE LENGTH_NS..." it runs that many cycles on that core (-1 for
 * any), with the lengths in a fixed random order, and prints their wall and CPU nanoseconds. */
#include "device.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_LENGTHS = 16, SHORTEST_JOHN_SLEEP_NS = 1000000, CALIBRATION_NS = 30000000 };
#define JOHN_SHARE 0.976

static const struct device *device;
static void (*wait_for_kernel)(void);
static int sleeps_like_john;

void check(int status, const char *what)
{
    if (status) {
        fprintf(stderr, "%s failed with status %d\n", what, status);
        exit(1);
    }
}

static void *loaded(void *result)
{
    if (!result) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return result;
}

void *open_library(const char *file)
{
    return loaded(dlopen(file, RTLD_NOW));
}

void *find_function(void *library, const char *name)
{
    return loaded(dlsym(library, name));
}

static long long nanoseconds(clockid_t clock)
{
    struct timespec t;
    clock_gettime(clock, &t);
    return t.tv_sec * 1000000000LL + t.tv_nsec;
}

static double time_kernel(uint64_t rounds)
{
    long long start = nanoseconds(CLOCK_MONOTONIC);
    device->launch(rounds);
    device->wait();
    return (double)(nanoseconds(CLOCK_MONOTONIC) - start);
}

static double calibrate(void)
{
    uint64_t rounds = 1000;
    time_kernel(rounds); /* The first launch also compiles. */
    while (time_kernel(rounds) < CALIBRATION_NS)
        rounds *= 2;
    return (double)rounds / time_kernel(rounds);
}

static void run_cycles(long cycles, double rate, const long long *lengths, int count)
{
    uint64_t order = 1;
    for (long i = 0; i < cycles; i++) {
        order = order * 6364136223846793005U + 1442695040888963407U;
        long long length = lengths[(order >> 33) % (unsigned)count];
        device->launch((uint64_t)((double)length * rate) + 1);
        if (sleeps_like_john && length >= SHORTEST_JOHN_SLEEP_NS) {
            long long ns = (long long)((double)length * JOHN_SHARE);
            nanosleep(&(struct timespec){ns / 1000000000, ns % 1000000000}, NULL);
        }
        wait_for_kernel();
    }
}

static void move_to(int core)
{
    static cpu_set_t any;
    if (!CPU_COUNT(&any))
        sched_getaffinity(0, sizeof any, &any);
    cpu_set_t chosen = any;
    if (core >= 0) {
        CPU_ZERO(&chosen);
        CPU_SET(core, &chosen);
    }
    check(sched_setaffinity(0, sizeof chosen, &chosen), "sched_setaffinity");
}

static void serve(char *line)
{
    long cycles = strtol(line, &line, 10);
    double rate = strtod(line, &line);
    move_to((int)strtol(line, &line, 10));
    long long lengths[MOST_LENGTHS];
    int count = 0;
    while (count < MOST_LENGTHS && (lengths[count] = strtoll(line, &line, 10)) > 0)
        count++;
    if (!count) {
        fputs("expected: CYCLES RATE CORE LENGTH_NS...\n", stderr);
        exit(2);
    }
    run_cycles(1, rate, lengths, count); /* Another process had the device last. */
    long long wall = nanoseconds(CLOCK_MONOTONIC), cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    run_cycles(cycles, rate, lengths, count);
    wall = nanoseconds(CLOCK_MONOTONIC) - wall;
    printf("%lld %lld\n", wall, nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu);
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        device = strcmp(argv[1], "cuda") ? &opencl_device : &cuda_device;
        wait_for_kernel = strcmp(argv[2], "blocking") ? device->wait : device->wait_blocking;
        sleeps_like_john = !strcmp(argv[2], "john");
    }
    if (!wait_for_kernel) {
        fputs("usage: gpu-load cuda stock|blocking|john, or gpu-load opencl stock|john\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    char line[512] = "";
    device->open(line, sizeof line - 1);
    puts(line);
    while (fgets(line, sizeof line, stdin)) {
        if (strcmp(line, "calibrate\n") != 0)
            serve(line);
        else
            printf("%.9g\n", calibrate());
    }
    return 0;
}
