/* What is known of libgomp, of LLVM's and Intel's OpenMP, and of OpenBLAS.
 *
 * Their documented controls do not suffice. Variables of the environment are read once. And
 * kmp_set_blocktime counts whole milliseconds, for one thread, in a value that the program can
 * read. So each knob is found by the code that uses it, and must hold what it holds without Lull.
 */
#include "hook/runtimes/threads/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STOCK_BLOCKTIME_MS = 200, STOCK_GOMP_SPINS = 300000 };

static uint64_t read_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

struct speeds {
    double ticks_per_ns, ns_per_pause;
};

/* The quickest of a few tries was not interrupted. */
static struct speeds speeds(void)
{
    enum { TRIES = 4, PAUSES = 500 };
    static struct speeds known;
    if (known.ns_per_pause > 0)
        return known;
    int64_t quickest = LL_FOREVER;
    for (int i = 0; i < TRIES; i++) {
        int64_t began = ll_now();
        uint64_t ticks = read_counter();
        for (int k = 0; k < PAUSES; k++)
            ll_relax();
        ticks = read_counter() - ticks;
        int64_t took = ll_max(1, ll_now() - began);
        if (took < quickest)
            known = (struct speeds){(double)ticks / (double)took, (double)took / PAUSES};
        quickest = ll_min(quickest, took);
    }
    return known;
}

static struct knob knob_by(const struct object *object, struct ll_code code,
                           struct variable_clue clue)
{
    void *variable = object_variable(object, code, &clue);
    return (struct knob){variable, clue.size, variable ? variable_read(variable, clue.size) : 0, 0};
}

/* Each wait loads gomp_spin_count_var, and then runs `pause` so many times. */
static void find_gomp(const struct object *object, const void *routine, struct pool *pool)
{
    (void)routine;
    struct variable_clue clue = {{0xf3, 0x90}, 64, 0, 8, STOCK_GOMP_SPINS, STOCK_GOMP_SPINS};
    pool->knob = knob_by(object, pool->code, clue);
    pool->knob.spin = (int64_t)(STOCK_GOMP_SPINS * speeds().ns_per_pause);
}

/* Each barrier multiplies the block time by the processor's ticks in a microsecond, or before LLVM
 * 18 in a millisecond. That factor has no other use, and the runtime measures it only roughly. */
static void find_kmp(const struct object *object, const void *routine, struct pool *pool)
{
    (void)routine;
    for (int64_t unit = LL_US; !pool->knob.variable && unit <= LL_MS; unit *= LL_MS / LL_US) {
        uint64_t ticks = (uint64_t)(speeds().ticks_per_ns * (double)unit);
        struct variable_clue clue = {{0x0f, 0xaf}, 8, 3, 8, ticks - ticks / 8, ticks + ticks / 8};
        pool->knob = knob_by(object, pool->code, clue);
    }
    pool->knob.spin = STOCK_BLOCKTIME_MS * LL_MS;
    pool->blocktime = (int (*)(void))object_function(object, "kmp_get_blocktime").start;
    const char *use_yield = getenv("KMP_USE_YIELD");
    pool->yields = !use_yield || !strcmp(use_yield, "1");
}

/* The loop at the start of each thread compares the ticks since its last work with thread_timeout,
 * a power of two that the build chooses. */
static void find_openblas(const struct object *object, const void *routine, struct pool *pool)
{
    enum { LOOP_WITHIN = 2048, LEAST_POWER = 20, MOST_POWER = 30 };
    uintptr_t left = pool->code.start + pool->code.size - (uintptr_t)routine;
    struct variable_clue clue = {{0x0f, 0x31}, 16, 40, 4, 1U << LEAST_POWER, 1U << MOST_POWER};
    struct knob knob =
        knob_by(object, (struct ll_code){(uintptr_t)routine, ll_fewer(LOOP_WITHIN, left)}, clue);
    if (knob.variable && !(knob.stock & (knob.stock - 1))) {
        pool->knob = knob;
        pool->knob.spin = (int64_t)((double)knob.stock / speeds().ticks_per_ns);
    }
    pool->dispatch[0] = object_function(object, "exec_blas_async");
    pool->dispatch[1] = object_function(object, "exec_blas");
}

/* The first that fits counts: LLVM's runtime has libgomp's functions too, and Intel's has LLVM's.
 */
static const struct kind {
    const char *name;
    const char *function; /* that it exports */
    const char *settings[3];
    void (*find)(const struct object *object, const void *routine, struct pool *pool);
} kinds[] = {
    {"OpenMP", "__kmpc_fork_call", {"OMP_WAIT_POLICY", "KMP_BLOCKTIME", "KMP_LIBRARY"}, find_kmp},
    {"OpenMP", "GOMP_parallel_start", {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT"}, find_gomp},
    {"OpenBLAS",
     "exec_blas_async",
     {"OPENBLAS_THREAD_TIMEOUT", "GOTO_THREAD_TIMEOUT"},
     find_openblas},
};

static bool was_given_at_start(const char *assignment)
{
    FILE *file = fopen("/proc/self/environ", "re");
    char *line = NULL;
    size_t room = 0;
    bool found = !file;
    while (!found && getdelim(&line, &room, '\0', file) > 0)
        found = !strcmp(line, assignment);
    free(line);
    if (file)
        fclose(file);
    return found;
}

/* ggml sets KMP_BLOCKTIME to its default as it starts, which is nobody's choice. */
static bool is_chosen(const char *variable)
{
    const char *value = getenv(variable);
    if (value && !strcmp(variable, "KMP_BLOCKTIME") && !strcmp(value, "200"))
        return was_given_at_start("KMP_BLOCKTIME=200");
    return value && *value;
}

/* A library that has a pool linked into it may start threads of its own too. */
static const struct kind *kind_of(const struct object *object, const void *routine)
{
    enum { NEAR = 4 << 20 };
    for (size_t i = 0; i < LL_COUNT(kinds); i++) {
        uintptr_t function = object_function(object, kinds[i].function).start;
        if (function && function - (uintptr_t)routine + NEAR < 2 * NEAR)
            return &kinds[i];
    }
    return NULL;
}

bool kind_recognise(const struct object *object, const void *routine, struct pool *pool)
{
    const struct kind *kind = kind_of(object, routine);
    if (!kind || !pool)
        return kind;
    struct profile_pool *note = &pool->note;
    snprintf(note->runtime, sizeof note->runtime, "%s", kind->name);
    snprintf(note->file, sizeof note->file, "%s", object_name(object));
    ll_code_set(&pool->code, object_segment(object, routine, PF_R | PF_X));
    for (size_t i = 0; i < LL_COUNT(kind->settings) && kind->settings[i]; i++)
        if (is_chosen(kind->settings[i]))
            snprintf(note->setting, sizeof note->setting, "%s", kind->settings[i]);
    if (!*note->setting && pool->code.size)
        kind->find(object, routine, pool);
    note->state = *note->setting        ? PROFILE_POOL_SET
                  : pool->knob.variable ? PROFILE_POOL_PACED
                                        : PROFILE_POOL_UNREACHED;
    return true;
}

bool kind_program_chose(const struct pool *pool)
{
    return pool->blocktime && pool->blocktime() != STOCK_BLOCKTIME_MS;
}
