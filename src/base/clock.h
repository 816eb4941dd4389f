/* Time in nanoseconds, and the few helpers that every layer uses with it. */
#ifndef LULL_BASE_CLOCK_H
#define LULL_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define LL_US INT64_C(1000)
#define LL_MS INT64_C(1000000)
#define LL_S INT64_C(1000000000)
/* Later than any clock reading, yet safe to add one to. */
#define LL_FOREVER (INT64_MAX / 4)

#define LL_COUNT(array) (sizeof(array) / sizeof *(array))
/* The initial-exec model never allocates, so it is safe inside any hooked call. */
#define LL_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static inline int64_t ll_clock(clockid_t id)
{
    struct timespec t = {0, 0};
    clock_gettime(id, &t);
    return t.tv_sec * LL_S + t.tv_nsec;
}

static inline int64_t ll_now(void)
{
    return ll_clock(CLOCK_MONOTONIC);
}

static inline struct timespec ll_timespec(int64_t ns)
{
    return (struct timespec){ns / LL_S, ns % LL_S};
}

static inline double ll_seconds(int64_t ns)
{
    return (double)ns * 1e-9;
}

static inline int64_t ll_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t ll_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t ll_fewer(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t ll_more(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline int64_t ll_clamp(int64_t value, int64_t low, int64_t high)
{
    return ll_min(ll_max(value, low), high);
}

/* Tells the processor that this is a spin, so that a sibling thread gets the pipeline. */
static inline void ll_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
