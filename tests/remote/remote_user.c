/* A program that uses the one-sided API, and checks every result.
 * Usage: remote_user API[:PROVIDER] WORD..., where a word is an option or a case to run. */
#include "remote_user.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

struct lull_remote *remote;
int rank, ranks;

void stay_busy(int64_t ns)
{
    for (int64_t end = lull_now() + ns; lull_now() < end;)
        continue;
}

static uint64_t *words(void)
{
    return lull_remote_region(remote);
}

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ *state >> 29;
}

static uint64_t apply(enum lull_op op, uint64_t word, uint64_t value)
{
    const uint64_t results[] = {word + value, word & value, word | value,
                                word ^ value, value,        word};
    return results[op];
}

/* Every operation on both widths, against a model. Neighbouring words must stay as they are. */
static void operations(void)
{
    int peer = (rank + 1) % ranks;
    uint64_t state = rank + 1, wide = 0, old64;
    uint32_t narrow = 0, old32;
    for (int i = 0; i < 60; i++) {
        enum lull_op op = i % (LULL_READ + 1);
        uint64_t value = next_random(&state);
        OK(lull_remote_fetch64(remote, op, peer, 8, value, &old64));
        OK(lull_remote_start_fetch32(remote, op, peer, 20, (uint32_t)value, &old32));
        OK(lull_remote_quiet(remote));
        CHECK(old64 == wide && old32 == narrow);
        wide = apply(op, wide, value);
        narrow = (uint32_t)apply(op, narrow, (uint32_t)value);

        op = next_random(&state) % LULL_READ;
        value = next_random(&state);
        OK(lull_remote_update64(remote, op, peer, 8, value));
        OK(lull_remote_update32(remote, op, peer, 20, (uint32_t)value));
        OK(lull_remote_fence(remote));
        wide = apply(op, wide, value);
        narrow = (uint32_t)apply(op, narrow, (uint32_t)value);
    }
    /* Runs of updates to one word, which merging combines. */
    for (int i = 0; i < 40; i++) {
        enum lull_op op = i % LULL_SWAP;
        for (int j = 0; j < 3; j++) {
            uint64_t value = next_random(&state);
            OK(lull_remote_update64(remote, op, peer, 8, value));
            wide = apply(op, wide, value);
        }
        OK(lull_remote_fence(remote));
        OK(lull_remote_fetch64(remote, LULL_READ, peer, 8, 0, &old64));
        CHECK(old64 == wide);
    }
    OK(lull_remote_compare_swap64(remote, peer, 8, wide + 1, 5, &old64));
    OK(lull_remote_compare_swap32(remote, peer, 20, narrow + 1, 5, &old32));
    CHECK(old64 == wide && old32 == narrow);
    OK(lull_remote_start_compare_swap64(remote, peer, 8, wide, 7, &old64));
    OK(lull_remote_start_compare_swap32(remote, peer, 20, narrow, 9, &old32));
    OK(lull_remote_barrier(remote));
    CHECK(old64 == wide && old32 == narrow);
    const uint32_t *halves = (uint32_t *)words();
    CHECK(!words()[0] && words()[1] == 7 && !halves[4] && halves[5] == 9 && !words()[3]);
}

/* All ranks add to all ranks, far past the window, and to more blocks than merging can hold. */
static void table(void)
{
    enum { UPDATES = 3000, HALF = REGION_BYTES / 2 };
    uint64_t *model = calloc(1, REGION_BYTES);
    CHECK(model);
    for (int from = 0; from < ranks; from++) {
        uint64_t state = from;
        for (int i = 0; i < UPDATES; i++) {
            uint64_t value = next_random(&state), pick = next_random(&state) >> 8;
            uint64_t word = i < 700 ? (uint64_t)i : pick % (i % 3 ? 300 : HALF / 8);
            int to = i < 700 ? (from + 1) % ranks : (int)(next_random(&state) >> 20) & 0xffff;
            if (from == rank) {
                OK(lull_remote_update64(remote, LULL_ADD, to % ranks, word * 8, value));
                OK(lull_remote_update32(remote, LULL_XOR, to % ranks, HALF + word * 4,
                                        (uint32_t)value));
            }
            if (to % ranks == rank) {
                model[word] += value;
                ((uint32_t *)model)[HALF / 4 + word] ^= (uint32_t)value;
            }
        }
    }
    OK(lull_remote_barrier(remote));
    OK(memcmp(model, words(), REGION_BYTES));
    free(model);
}

/* Updates side by side, a little apart and far apart, in both directions and to all ranks. */
static void spread(void)
{
    enum { WORDS = REGION_BYTES / 4, UPDATES = 150 };
    static const uint64_t strides[] = {1, 3, 31, 33, 4099, WORDS - 5};
    uint32_t *halves = lull_remote_region(remote);
    for (unsigned round = 0; round < sizeof strides / sizeof *strides; round++) {
        for (uint64_t i = 0; i < UPDATES; i++)
            for (int to = 0; to < ranks; to++)
                OK(lull_remote_increment32(remote, to,
                                           (WORDS - 1 - i * strides[round] % WORDS) * 4));
        OK(lull_remote_barrier(remote));
        for (uint64_t i = 0; i < UPDATES; i++)
            CHECK(halves[WORDS - 1 - i * strides[round] % WORDS] == (uint32_t)ranks);
        memset(halves, 0, REGION_BYTES);
        OK(lull_remote_barrier(remote));
    }
}

/* All ranks, its owner too, add to one word in each of the three ways. */
static void contention(void)
{
    enum { ROUNDS = 20000 };
    uint64_t fetched, swapped = 0;
    for (int i = 0; i < ROUNDS; i++) {
        OK(lull_remote_increment64(remote, 0, 0));
        OK(lull_remote_start_fetch64(remote, LULL_ADD, 0, 0, 1, &fetched));
    }
    for (uint64_t guess = UINT64_MAX; guess != swapped;) {
        guess = swapped;
        OK(lull_remote_compare_swap64(remote, 0, 0, guess, guess + 1, &swapped));
    }
    OK(lull_remote_barrier(remote));
    CHECK(rank || words()[0] == (uint64_t)ranks * (2 * ROUNDS + 1));
}

/* A put, a fence and a flag: who sees the flag sees the data. */
static void copies(void)
{
    static unsigned char sent[REGION_BYTES], back[REGION_BYTES];
    static const size_t sizes[] = {1, 7, 64, 4097, REGION_BYTES - 17};
    int peer = (rank + 1) % ranks;
    for (unsigned round = 0; round < sizeof sizes / sizeof *sizes; round++) {
        for (size_t i = 0; i < sizes[round]; i++)
            sent[i] = (unsigned char)(i * 31 + i / 251 + round + 1);
        OK((round % 2 ? lull_remote_put : lull_remote_start_put)(remote, peer, 17, sent,
                                                                 sizes[round]));
        OK(lull_remote_fence(remote));
        OK(lull_remote_increment64(remote, peer, 0));
        OK(lull_remote_increment32(remote, peer, 8));
        OK(lull_remote_quiet(remote));
        OK(lull_remote_wait_until64(remote, 0, LULL_GT, round, 0));
        OK(lull_remote_wait_until32(remote, 8, LULL_EQ, round + 1, 0));
        OK(memcmp((char *)words() + 17, sent, sizes[round]));
        OK((round % 2 ? lull_remote_start_get : lull_remote_get)(remote, peer, 17, back,
                                                                 sizes[round]));
        if (round % 2)
            OK(lull_remote_quiet(remote));
        OK(memcmp(back, sent, sizes[round]));
        OK(lull_remote_barrier(remote));
    }
}

enum { ITEMS = 20000, MARKS = 1024 };

/* Marks each item of each piece on rank 0. Some workers are slower than others. */
static void *claim_and_mark(void *slowness)
{
    struct lull_claim_options options = {
        .size = sizeof options, .first = UINT64_MAX - ITEMS + 1, .count = ITEMS, .max_piece = 200};
    struct lull_claimer *claimer;
    struct lull_piece piece;
    int status;
    OK(lull_claimer_create(remote, &options, &claimer));
    while ((status = lull_claim(claimer, &piece)) > 0) {
        uint64_t first = MARKS + 4 * (piece.first - options.first);
        /* Differences, so that a piece takes two updates: their running sum is each item's count */
        OK(lull_remote_update32(remote, LULL_ADD, 0, first, 1));
        OK(lull_remote_update32(remote, LULL_ADD, 0, first + 4 * piece.count, UINT32_MAX));
        stay_busy((int64_t)piece.count * 300 * (intptr_t)slowness);
    }
    OK(status);
    OK(lull_remote_quiet(remote));
    lull_claimer_destroy(claimer);
    return NULL;
}

static void check_marks(void)
{
    OK(lull_remote_barrier(remote));
    uint32_t times = 0;
    for (int item = 0; rank == 0 && item <= ITEMS; item++) {
        times += ((uint32_t *)words())[MARKS / 4 + item];
        CHECK(times == (item < ITEMS));
    }
}

static void claims(void)
{
    claim_and_mark((void *)(intptr_t)(rank + 1));
    check_marks();
}

static void claims_in_threads(void)
{
    pthread_t threads[3];
    for (intptr_t i = 0; i < 3; i++)
        OK(pthread_create(&threads[i], NULL, claim_and_mark, (void *)(i + 1)));
    for (int i = 0; i < 3; i++)
        OK(pthread_join(threads[i], NULL));
    check_marks();
}

static void claims_in_children(void)
{
    for (intptr_t i = 0; i < 3; i++) {
        if (fork() == 0) {
            claim_and_mark((void *)(i + 1));
            _exit(0);
        }
    }
    for (int i = 0, status; i < 3; i++)
        CHECK(wait(&status) > 0 && status == 0);
    check_marks();
}

static void on_sigprof(int number)
{
    (void)number;
}

/* On the wall clock and without SA_RESTART, so that every sleep and system call is hit. */
static void start_profiler(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    OK(sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_sigprof}, NULL));
    OK(timer_create(CLOCK_MONOTONIC, &event, &timer));
    OK(timer_settime(timer, 0, &(struct itimerspec){{0, MS / 2}, {0, MS / 2}}, NULL));
}

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {{"operations", operations},
             {"table", table},
             {"spread", spread},
             {"contention", contention},
             {"copies", copies},
             {"claims", claims},
             {"claims-in-threads", claims_in_threads},
             {"claims-in-children", claims_in_children},
             {"refusals", refusals},
             {"dead-target", dead_target},
             {"dead-worker", dead_worker},
             {"dead-behind-late", dead_behind_late},
             {"barrier-beside-thread", barrier_beside_thread},
             {"busy-home", busy_home},
             {"second-remote", second_remote},
             {"one-fails", one_fails},
             {"flat-memory", flat_memory},
             {"late", late},
             {"idle", idle}};

static void run_case(const char *name)
{
    size_t i = 0;
    while (strcmp(name, cases[i].name) != 0)
        CHECK(++i < sizeof cases / sizeof *cases);
    cases[i].run();
    OK(lull_remote_barrier(remote));
    memset(words(), 0, REGION_BYTES);
    OK(lull_remote_barrier(remote));
}

static int read_option(const char *word, struct lull_remote_options *options)
{
    const char *equals = strchr(word, '=');
    if (!equals)
        return 0;
    int value = (int)strtol(equals + 1, NULL, 10);
#define IS(name) !strncmp(word, name "=", sizeof name)
    if (IS("flags"))
        options->flags = value;
    else if (IS("window"))
        options->window = value;
    else if (IS("timeout"))
        options->timeout_ns = (int64_t)value * MS;
    else if (IS("region"))
        options->region_bytes = value;
    else if (IS("inject"))
        options->fabric.inject = value;
    else if (IS("counter"))
        options->fabric.counter = value;
    else if (IS("selective"))
        options->fabric.selective = value;
    else if (IS("block"))
        options->fabric.block = value;
    else if (IS("sigprof"))
        start_profiler();
    else
        CHECK(!"a known option");
    return 1;
}

int main(int argc, char **argv)
{
    static const char *const apis[] = {"auto", "local", "fabric", "shmem", "mpi"};
    struct lull_remote_options options = {.size = sizeof options, .region_bytes = REGION_BYTES};
    CHECK(argc > 1);
    char *provider = argv[1];
    const char *api = strsep(&provider, ":");
    options.provider = provider;
    while (strcmp(api, apis[options.api]) != 0)
        CHECK(++options.api <= LULL_OVER_MPI);
    for (argv += 2; *argv && read_option(*argv, &options); argv++)
        continue;

    OK(lull_remote_open(&options, &remote));
    rank = lull_remote_rank(remote);
    ranks = lull_remote_ranks(remote);
    for (; *argv; argv++)
        run_case(*argv);
    struct lull_remote_info info = {.size = sizeof info};
    OK(lull_remote_info(remote, &info));
    signal(SIGPROF, SIG_IGN); /* a pending signal would fail the write to a terminal */
    if (rank == 0)
        printf("passed on %d ranks over %s: %s\n", ranks, apis[info.api], info.provider);
    OK(lull_remote_close(remote));
    return 0;
}
