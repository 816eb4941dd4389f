/* Verified benchmarks: a speed is reported only for work that was shown to be done.
 *
 * The benchmark calls the function that the real run calls. Before each call, outside the timed
 * part, it has answers hidden among the items: at the first, at the last, and at random ones. The
 * work must find them all. It needs no device, and several threads may each run their own. */
#ifndef LULL_VERIFY_H
#define LULL_VERIFY_H

#include <lull/device.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { LULL_MAX_ANSWERS = 64 };

/* One call of the work. It is Lull's, and gone when that call returns. */
struct lull_trial;

/* Says that the work found a planted answer at item `place`. Any other place fails the benchmark.
 * Both functions may be called from any thread, until the work returns. */
LULL_API void lull_trial_found(struct lull_trial *trial, uint64_t place);

/* Adds to the count of what this call computed, padding included. Without it there is none. */
LULL_API void lull_trial_computed(struct lull_trial *trial, uint64_t items);

/* Zero chooses the default from `answers` on. The callbacks return 0 or a negative errno. */
struct lull_benchmark {
    size_t size; /* sizeof(struct lull_benchmark) */
    /* Makes the items at `places`, which ascend, the only answers of the next call. Not timed. */
    int (*plant)(void *context, const uint64_t *places, size_t count);
    /* Does all the items as the real run does, and waits for them. Timed. */
    int (*work)(void *context, struct lull_trial *trial);
    void *context;
    uint64_t items;      /* the useful items of one call */
    uint32_t answers;    /* how many can be planted for one call: 1 (default) to LULL_MAX_ANSWERS */
    uint32_t min_calls;  /* timed ones, after one to warm up; the default is 3, and the least 2 */
    int64_t duration_ns; /* of timed work, 1 s by default; 4 times that with planting */
    uint64_t seed;       /* for the places; by default other ones each time */

    /* For the warning that a rate is impossible: a device, and the least that one item needs. */
    const struct lull_device_info *device;
    double bytes_per_item;      /* to or from device memory, past its caches */
    double operations_per_item; /* 32-bit instructions */
};

struct lull_benchmark_result {
    size_t size;          /* set to sizeof(struct lull_benchmark_result) before the call */
    double items_per_s;   /* useful ones */
    uint64_t items;       /* useful, in all timed calls */
    uint64_t padding;     /* computed beyond those */
    uint64_t calls;       /* timed */
    int64_t work_ns;      /* in those calls */
    uint64_t answers;     /* planted and found */
    double ceiling_per_s; /* what the device could do at most; 0 if unknown */
    char warning[160];    /* empty, or why the rate should not be believed */
};

/* Returns -EBADMSG, and a result of zeros, if the work missed an answer, found a false one,
 * computed fewer items than claimed or stopped at its answer; -EINVAL for a malformed benchmark;
 * or else a callback's error. The callbacks run on the calling thread. */
LULL_API int lull_benchmark_run(const struct lull_benchmark *benchmark,
                                struct lull_benchmark_result *result);

#ifdef __cplusplus
}
#endif

#endif
