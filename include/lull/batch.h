/* Batch sizing: finds how many items to launch at once, and in what groups, by trying the real
 * work on the real device. */
#ifndef LULL_BATCH_H
#define LULL_BATCH_H

#include <lull/device.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { LULL_MAX_BUFFERS = 64 };

/* Item i has its `item_bytes` in buffers[i / items_per_buffer], at place i % items_per_buffer. */
struct lull_batch {
    size_t size;
    uint64_t items; /* from 1 up; not always a multiple of the group */
    uint32_t group;
    uint32_t buffer_count; /* 0 if items need no memory */
    uint64_t items_per_buffer;
    struct lull_buffer *const *buffers;
};

/* Does the real work on a whole batch, touching all its memory, and waits for it. Returns 0 or a
 * negative errno. Work that is cut into several launches sets `longest_ns` to the longest.
 *
 * -ENOMEM rules out this many items, and -EINVAL this batch. Any other error, such as -ECANCELED,
 * ends the search, and the next one goes on from there. Long work may do only a part of each item
 * for the sizer, if it is the same part every time. */
typedef int (*lull_batch_fn)(void *context, const struct lull_batch *batch, int64_t *longest_ns);

/* Zero chooses the default in every field but `size` and `run`. */
struct lull_batch_problem {
    size_t size; /* sizeof(struct lull_batch_problem) */
    lull_batch_fn run;
    void *context;
    const struct lull_kernel *kernel; /* limits the group, and keys the cache */
    const char *problem;              /* what else decides the speed; NULL: do not cache */
    uint64_t item_bytes;              /* device memory for each item, which the sizer allocates */
    uint64_t max_items;
    uint32_t max_buffers; /* the default and the most is LULL_MAX_BUFFERS */
    uint32_t min_group;   /* groups are this, doubled any number of times */
    uint32_t max_group;
    uint32_t fixed_group;  /* a user's choice: used as it is, or refused with the reason */
    uint64_t fixed_items;  /* likewise */
    int64_t max_launch_ns; /* a launch during the search may take twice this */
    uint64_t leave_bytes;  /* free memory to leave for others; the default is 1% of the device's */
    int64_t budget_ns;     /* for the search, 3 s by default; it overruns only to fill the device */
    uint64_t first_items;  /* where to start, to save runs: a batch whose launch is surely short */
    /* For items without memory: the batch found is multiplied until a launch takes this long, as
     * far as the limits above allow. That is as fast, and lets the host sleep. */
    int64_t min_launch_ns;
};

enum lull_sizer_origin {
    LULL_SIZER_SEARCHED = 1,
    LULL_SIZER_RESUMED, /* it went on from earlier measurements */
    LULL_SIZER_CACHED,  /* an earlier result passed its recheck */
};

/* What the last search or shrink did. */
struct lull_sizer_report {
    size_t size; /* set to sizeof(struct lull_sizer_report) before the call */
    double items_per_s;
    int64_t batch_ns, launch_ns; /* the whole batch, and its longest launch */
    int64_t search_ns;
    uint64_t most_items;  /* that memory and the problem allowed */
    uint32_t origin;      /* an enum lull_sizer_origin */
    uint32_t runs;        /* calls of the work */
    uint32_t failed_runs; /* of those */
    uint32_t cut_short;   /* the budget ended the search */
    uint32_t over_limit;  /* the batch is fixed or no batch is short enough for max_launch_ns */
};

struct lull_sizer;

/* Searches, or rechecks a cached result, and allocates the batch. Returns -ENOMEM if not even one
 * item or the fixed batch fits, and -EINVAL for sizes that break a limit. The device, the kernel
 * and the context must outlive the sizer, which belongs to one thread at a time. */
LULL_API int lull_sizer_create(struct lull_device *device, const struct lull_batch_problem *problem,
                               struct lull_sizer **sizer);
LULL_API void lull_sizer_destroy(struct lull_sizer *sizer);

/* Valid until the sizer shrinks or is destroyed. */
LULL_API const struct lull_batch *lull_sizer_batch(const struct lull_sizer *sizer);

LULL_API int lull_sizer_describe(const struct lull_sizer *sizer, struct lull_sizer_report *report);

/* Call when the work failed with -ENOMEM: finds a smaller batch that runs, in new buffers.
 * Refuses a fixed batch or one of one item, and keeps it. After any other error it is empty. */
LULL_API int lull_sizer_shrink(struct lull_sizer *sizer);

#ifdef __cplusplus
}
#endif

#endif
