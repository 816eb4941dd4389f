/* Lull's wait engine: wait for anything that can be polled, cheaply and at full speed. */
#ifndef LULL_WAIT_H
#define LULL_WAIT_H

#include <lull/lull.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Asks, without blocking, whether the work is done. Returns 0 for "not yet";
 * any other value ends the wait. It runs on the waiting thread. */
typedef int (*lull_done_fn)(void *context);

/* What is being waited for. Zero means "unknown" in every field but `size`. */
struct lull_work {
    size_t size;         /* sizeof(struct lull_work) */
    uint64_t key;        /* equal for pieces of work that should take equally long */
    int64_t started_ns;  /* lull_now() when the work was submitted; else the wait's start */
    int64_t expected_ns; /* a first guess at its length, used until the key has a history */
    int64_t timeout_ns;  /* give up this long after the wait's start */
    uint64_t amount;     /* for a key whose pieces take time in proportion to this */
};

/* Nanoseconds on CLOCK_MONOTONIC. */
LULL_API int64_t lull_now(void);

/* Calls `done` until it returns other than 0, sleeping in between wherever that costs no speed.
 * `work` may be NULL. Any number of threads may wait at once, and each learns for itself.
 * The wait keeps errno, and signals do not end it.
 *
 * Returns 0 if `done` returned a positive value, and that value if it was negative;
 * -ETIMEDOUT after the timeout; -EINVAL if `done` is NULL or `work` is malformed. */
LULL_API int lull_wait(lull_done_fn done, void *context, const struct lull_work *work);

/* Totals over all threads of this process. Work that was done when first asked is no wait. */
struct lull_wait_stats {
    size_t size; /* set to sizeof(struct lull_wait_stats) before the call */
    int64_t waits;
    int64_t waited_ns;
    int64_t given_back_ns; /* the part of waited_ns in which the core was free for others */
    int64_t delay_ns;      /* an estimate of the time that sleeping added */
    int64_t oversleeps;    /* waits whose work ended during a sleep that was meant to end first */
    int64_t guard_trials;  /* finished comparisons of running with and without sleep */
    int64_t guard_cap_ns;  /* the guard's latest limit on sleep in one wait; -1 for none */
};

/* Fills as much of `stats` as its `size` allows. Returns -EINVAL if that is too small.
 * Safe at any time, from any thread. */
LULL_API int lull_wait_stats(struct lull_wait_stats *stats);

#ifdef __cplusplus
}
#endif

#endif
