/* A CUDA program for the stand-in driver.
 *
 *   cuda_user ROUTE CASE
 *
 * ROUTE is how it finds the driver: linked, dlsym, or cuGetProcAddress as the runtime of CUDA 11,
 * CUDA 13 or CUDA 13 with per-thread streams does (v11, v13, ptsz). It prints its results on one
 * line, and on the next the driver's spinning time in ms and its count of queries. */
#include "standin/cuda_driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MS INT64_C(1000000)
enum { CYCLES = 30, THREADS = 4 };

// clang-format off
#define HOOKED(X)                                                                            \
    X(cuLaunchKernel, , (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
                         unsigned, void *, void **, void **))                                \
    X(cuStreamSynchronize, , (void *)) X(cuStreamQuery, , (void *))                          \
    X(cuEventSynchronize, , (void *)) X(cuCtxSynchronize, , (void *))                        \
    X(cuMemcpyDtoH, _v2, (void *, uintptr_t, size_t))                                        \
    X(cuMemcpyDtoHAsync, _v2, (void *, uintptr_t, size_t, void *))                           \
    X(cuMemcpyHtoD, _v2, (uintptr_t, const void *, size_t))                                  \
    X(cuStreamBeginCapture, _v2, (void *, int)) X(cuStreamEndCapture, , (void *, void **))
// clang-format on

static struct {
#define FIELD(name, suffix, types) int(*name) types;
    HOOKED(FIELD)
} cu;
static void *driver;
static _Atomic unsigned long results;

#define PLAIN(name, types) ((int(*) types)dlsym(driver, #name))

static void *look_up(const char *route, const char *name, const char *exported)
{
    if (!strcmp(route, "dlsym"))
        return dlsym(driver, exported);
    int version = strcmp(route, "v11") ? 13000 : 11080;
    int (*get)(const char *, void **, int, uint64_t, int *) =
        dlsym(driver, version < 12000 ? "cuGetProcAddress" : "cuGetProcAddress_v2");
    void *found = NULL;
    get("cuGetProcAddress", (void **)&get, version, 0, NULL);
    get(name, &found, version, strcmp(route, "ptsz") ? 0 : PER_THREAD, NULL);
    return found;
}

static void load(const char *route)
{
    driver = dlopen("libcuda.so.1", RTLD_NOW);
#ifdef LINKED
#define LOAD(name, suffix, types)  \
    extern int name##suffix types; \
    cu.name = name##suffix;
#else
#define LOAD(name, suffix, types) cu.name = look_up(route, #name, #name #suffix);
#endif
    HOOKED(LOAD)
}

static void note(int value)
{
    results += (unsigned long)value * 1000003 + 1;
}

static void launch(void *stream, int64_t length)
{
    note(cu.cuLaunchKernel(&cu, 1, 1, 1, 32, 1, 1, 0, stream, (void *[]){&length}, NULL));
}

static void *new_stream(void)
{
    void *stream = NULL;
    PLAIN(cuStreamCreate, (void **, unsigned))(&stream, 0);
    return stream;
}

static void stream_sync(void)
{
    launch(NULL, 10 * MS);
    errno = EDOM;
    note(cu.cuStreamSynchronize(NULL));
    note(errno);
    note(cu.cuStreamQuery(NULL));
}

static void event_sync(void)
{
    void *stream = new_stream(), *event = NULL;
    launch(stream, 10 * MS);
    PLAIN(cuEventCreate, (void **, unsigned))(&event, 0);
    PLAIN(cuEventRecord, (void *, void *))(event, stream);
    note(cu.cuEventSynchronize(event));
    note(cu.cuStreamQuery(stream));
}

static void context_sync(void)
{
    void *stream = new_stream();
    launch(stream, 10 * MS);
    note(cu.cuCtxSynchronize(NULL));
    note(cu.cuStreamQuery(stream));
}

static void copy(void)
{
    char byte = 0;
    launch(NULL, 10 * MS);
    note(cu.cuMemcpyDtoH(&byte, 1, 1));
    note(byte);
}

static void copy_pageable(void)
{
    char byte = 0;
    launch(NULL, 10 * MS);
    note(cu.cuMemcpyDtoHAsync(&byte, 1, 1, NULL));
    note(byte);
}

/* Behind a kernel of an hour, neither of these copies may wait. */
static void copy_without_waiting(void)
{
    void *pinned = NULL;
    char byte = 0;
    PLAIN(cuMemAllocHost_v2, (void **, size_t))(&pinned, 1);
    launch(NULL, 3600000 * MS);
    note(cu.cuMemcpyDtoHAsync(pinned, 1, 1, NULL));
    note(cu.cuMemcpyHtoD(STAGED, &byte, 1));
}

/* A kind of copy that has always blocked, until the driver stages one behind a kernel of an hour.
 */
static void copy_stops_blocking(void)
{
    static int cycle;
    char byte = 0;
    int last = ++cycle == CYCLES;
    launch(NULL, last ? 3600000 * MS : 5 * MS);
    note(cu.cuMemcpyHtoD(last ? STAGED : BLOCKING, &byte, 1));
}

/* One kernel that takes no time, until it takes long in each of the last ten cycles. */
static void brief_then_long(void)
{
    static int cycle;
    int brief = ++cycle <= CYCLES - 10;
    for (int i = 0; i < (brief ? 100 : 1); i++) {
        launch(NULL, brief ? 0 : 20 * MS);
        note(cu.cuStreamSynchronize(NULL));
    }
}

/* Launches that block for 2 us, and after ten cycles for 1 ms at every hundredth. */
static void many_launches(void)
{
    static int cycle;
    cycle++;
    for (int i = 1; i <= 2000; i++)
        launch(NULL, cycle > 10 && i % 100 == 0 ? -MS : -2000);
}

static void query_loop(void)
{
    launch(NULL, 10 * MS);
    while (cu.cuStreamQuery(NULL) == NOT_READY)
        continue;
}

static void working_loop(void)
{
    launch(NULL, 10 * MS);
    for (volatile long done = 0; cu.cuStreamQuery(NULL) == NOT_READY;)
        done++;
}

static void capture(void)
{
    void *busy = new_stream(), *captured = new_stream(), *graph;
    launch(busy, 2 * MS);
    note(cu.cuStreamBeginCapture(captured, 0));
    launch(captured, MS);
    note(cu.cuStreamSynchronize(busy));
    note(cu.cuStreamEndCapture(captured, &graph));
    launch(busy, 20 * MS);
    note(cu.cuStreamSynchronize(busy));
}

static void bad_handle(void)
{
    note(cu.cuStreamSynchronize(BAD_STREAM));
}

static void *sync_own_stream(void *stream)
{
    launch(stream, 10 * MS);
    note(cu.cuStreamSynchronize(stream));
    return NULL;
}

static void threads(void)
{
    pthread_t ids[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&ids[i], NULL, sync_own_stream, new_stream());
    for (int i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
}

static void forks(void)
{
    stream_sync();
    pid_t child = fork();
    if (!child) {
        stream_sync();
        execlp("true", "true", (char *)NULL);
        _exit(1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    note(status);
}

/* One cycle for each line of input; answers with the driver's count of queries. */
static void on_demand(void)
{
    for (char line[16]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        launch(NULL, 20 * MS);
        cu.cuStreamSynchronize(NULL);
        struct standin_counts (*counts)(void) = dlsym(driver, "standin_counts");
        printf("%d %lld\n", getpid(), (long long)counts().queries);
    }
}

int main(int argc, char **argv)
{
#define CASE(name)  \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*cycle)(void);
    } cases[] = {CASE(stream_sync),     CASE(event_sync),
                 CASE(context_sync),    CASE(copy),
                 CASE(copy_pageable),   CASE(copy_without_waiting),
                 CASE(query_loop),      CASE(working_loop),
                 CASE(capture),         CASE(bad_handle),
                 CASE(threads),         CASE(forks),
                 CASE(on_demand),       CASE(copy_stops_blocking),
                 CASE(brief_then_long), CASE(many_launches)};
    for (size_t i = 0; argc == 3 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[2], cases[i].name) != 0)
            continue;
        load(argv[1]);
        for (int cycle = 0; cycle < CYCLES; cycle++)
            cases[i].cycle();
        struct standin_counts (*read_counts)(void) = dlsym(driver, "standin_counts");
        struct standin_counts counts = read_counts();
        printf("results=%lx events=%d\n%lld %lld\n", results, counts.live_events,
               (long long)(counts.spun_ns / MS), (long long)counts.queries);
        return 0;
    }
    return 2;
}
