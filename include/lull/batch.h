/* Batch sizing: finds how many items to launch at once, and in what groups, by trying the real
 * work on the real device. */
#ifndef LULL_BATCH_H
#define LULL_BATCH_H

#include <lull/device.h>

#ifdef __cplusplus
extern "C" {
#endif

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
 * negative errno. Work that is cut into several launches sets `longest_ns` to the longest. */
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
    uint32_t max_buffers;
    uint32_t min_group; /* groups are this, doubled any number of times */
    uint32_t max_group;
    uint32_t fixed_group; /* a user's choice: used as it is, or refused with the reason */
    uint64_t fixed_items; /* likewise */
    int64_t max_launch_ns;
    uint64_t leave_bytes; /* free memory to leave for others */
};

struct lull_sizer;

/* Searches, or rechecks a cached result, and allocates the batch. */
LULL_API int lull_sizer_create(struct lull_device *device, const struct lull_batch_problem *problem,
                               struct lull_sizer **sizer);
LULL_API void lull_sizer_destroy(struct lull_sizer *sizer);

/* Valid until the sizer shrinks or is destroyed. */
LULL_API const struct lull_batch *lull_sizer_batch(const struct lull_sizer *sizer);

/* Call when the work failed with -ENOMEM: finds a smaller batch that runs. */
LULL_API int lull_sizer_shrink(struct lull_sizer *sizer);

#ifdef __cplusplus
}
#endif

#endif
