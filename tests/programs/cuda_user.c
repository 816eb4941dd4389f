/* A CUDA program for the stand-in driver.
 *
 *   cuda_user ROUTE CASE
 *
 * ROUTE is how it finds the driver: linked, dlsym, or cuGetProcAddress as the runtime of CUDA 11,
 * CUDA 13 or CUDA 13 with per-thread streams does (v11, v13, ptsz). It prints its results on one
 * line, and on the next the driver's counts: CPU time in its waits, turns, and idle time. */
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
    X(cuMemcpyDtoH, _v2, (void *, const void *, size_t))                                     \
    X(cuMemcpyDtoHAsync, _v2, (void *, const void *, size_t, void *))                        \
    X(cuMemFree, _v2, (void *)) X(cuDevicePrimaryCtxRetain, , (void **, int))                \
    X(cuStreamBeginCapture, _v2, (void *, int)) X(cuStreamEndCapture, , (void *, void **))
// clang-format on

static struct {
#define FIELD(name, suffix, types) int(*name) types;
    HOOKED(FIELD)
} cu;
static void *driver;
static _Atomic unsigned long results;
static const char on_device = 42;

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
    /* CONTEXT is which one to work in, and FLAGS its flags. */
    const char *which = getenv("CONTEXT"), *text = getenv("FLAGS");
    unsigned flags = text ? (unsigned)strtoul(text, NULL, 0) : 0;
    int device = which && !strcmp(which, "second_device");
    void *context = NULL;
    if (text)
        PLAIN(cuDevicePrimaryCtxSetFlags_v2, (int, unsigned))(device, flags);
    if (which && !strcmp(which, "after_reset")) {
        cu.cuDevicePrimaryCtxRetain(&context, device);
        PLAIN(cuDevicePrimaryCtxReset_v2, (int))(device);
    }
    if (which && !strcmp(which, "created"))
        PLAIN(cuCtxCreate_v2, (void **, unsigned, int))(&context, flags, device);
    else
        cu.cuDevicePrimaryCtxRetain(&context, device);
    PLAIN(cuCtxSetCurrent, (void *))(context);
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

static void wait_for_event(unsigned flags)
{
    void *stream = new_stream(), *event = NULL;
    launch(stream, 10 * MS);
    PLAIN(cuEventCreate, (void **, unsigned))(&event, flags);
    PLAIN(cuEventRecord, (void *, void *))(event, stream);
    note(cu.cuEventSynchronize(event));
    note(cu.cuStreamQuery(stream));
}

static void event_sync(void)
{
    wait_for_event(0);
}

static void blocking_event(void)
{
    wait_for_event(EVENT_BLOCKING);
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
    note(cu.cuMemcpyDtoH(&byte, &on_device, 1));
    note(byte);
}

static void copy_pageable(void)
{
    char byte = 0;
    launch(NULL, 10 * MS);
    note(cu.cuMemcpyDtoHAsync(&byte, &on_device, 1, NULL));
    note(byte);
}

/* Behind a kernel of an hour, a copy to pinned memory must not wait. */
static void copy_without_waiting(void)
{
    void *pinned = NULL;
    PLAIN(cuMemAllocHost_v2, (void **, size_t))(&pinned, 1);
    launch(NULL, 3600000 * MS);
    note(cu.cuMemcpyDtoHAsync(pinned, &on_device, 1, NULL));
}

static void copy_in_pieces(void)
{
    static char large[16 * COPY_PIECE];
    launch(NULL, 10 * MS);
    note(cu.cuMemcpyDtoH(large, large, sizeof large));
}

static void free_memory(void)
{
    launch(NULL, 10 * MS);
    note(cu.cuMemFree(NULL));
}

static void unwrapped(void)
{
    launch(NULL, 10 * MS);
    note(PLAIN(cuMemsetD8_v2, (void *, unsigned char, size_t))(NULL, 0, 0));
}

/* They follow one another closely, but are no single wait. */
static void unwrapped_chain(void)
{
    int (*set)(void *, unsigned char, size_t) = dlsym(driver, "cuMemsetD8_v2");
    unwrapped();
    for (int i = 0; i < 100; i++)
        note(set(NULL, 0, 50000));
}

static void launch_only(void)
{
    launch(NULL, 10 * MS);
}

static void full_queue(void)
{
    for (int i = 0; i < 200; i++)
        launch(NULL, MS / 5);
}

/* One kernel that is brief, until it takes long in each of the last ten cycles. */
static void brief_then_long(void)
{
    static int cycle;
    int brief = ++cycle <= CYCLES - 10;
    for (int i = 0; i < (brief ? 100 : 1); i++) {
        launch(NULL, brief ? MS / 50 : 20 * MS);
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
    note(cu.cuStreamBeginCapture(captured, CAPTURE_GLOBAL));
    usleep(3000); /* by which time a kernel that was being timed is due */
    launch(captured, MS);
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

/* One cycle for each line of input; answers with the driver's count of turns. */
static void on_demand(void)
{
    for (char line[16]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        launch(NULL, 20 * MS);
        cu.cuStreamSynchronize(NULL);
        struct standin_counts (*counts)(void) = dlsym(driver, "standin_counts");
        printf("%d %lld\n", getpid(), (long long)counts().turns);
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
    } cases[] = {CASE(stream_sync),
                 CASE(event_sync),
                 CASE(blocking_event),
                 CASE(context_sync),
                 CASE(copy),
                 CASE(copy_pageable),
                 CASE(copy_without_waiting),
                 CASE(copy_in_pieces),
                 CASE(free_memory),
                 CASE(unwrapped),
                 CASE(unwrapped_chain),
                 CASE(launch_only),
                 CASE(full_queue),
                 CASE(query_loop),
                 CASE(working_loop),
                 CASE(capture),
                 CASE(bad_handle),
                 CASE(threads),
                 CASE(forks),
                 CASE(on_demand),
                 CASE(brief_then_long),
                 CASE(many_launches)};
    for (size_t i = 0; argc == 3 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[2], cases[i].name) != 0)
            continue;
        load(argv[1]);
        for (int cycle = 0; cycle < CYCLES; cycle++)
            cases[i].cycle();
        struct standin_counts (*read_counts)(void) = dlsym(driver, "standin_counts");
        struct standin_counts counts = read_counts();
        printf("results=%lx events=%d\n%lld %lld %lld\n", results, counts.live_events,
               (long long)counts.spun_ns, (long long)counts.turns, (long long)counts.idle_ns);
        return 0;
    }
    return 2;
}
