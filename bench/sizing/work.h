/* A short memory-bound kernel. A group works on one item: it reads and writes 4 MiB, in blocks of
 * 1 KiB that are spread over all the item's memory. */
#ifndef LULL_BENCH_SIZING_WORK_H
#define LULL_BENCH_SIZING_WORK_H

#include "lib/sizing/pool.h"

enum { WORK_TOUCHED_BYTES = 4 << 20, WORK_MIN_GROUP = 64, WORK_MAX_GROUP = 1024 };

struct work {
    struct lull_device *device;
    struct lull_device_info info;
    struct lull_program *program;
    struct lull_kernel *kernel;
    struct lull_stream *stream;
    struct lull_buffer *result;
    uint64_t *found; /* the item in which a run last met a planted answer */
    struct lull_batch_problem problem;
};

/* Ends the program with Lull's message unless `status` is 0. */
void check(int status);

void work_open(struct work *work, struct lull_device *device, uint64_t item_bytes);
void work_close(struct work *work);

/* An empty pool, for memory that no sizer holds. */
struct ll_pool work_pool(const struct work *work);

/* A lull_batch_fn, whose context is the work. */
int work_run(void *context, const struct lull_batch *batch, int64_t *longest_ns);

/* Puts an answer in the last word that the next run reads of an item. */
int work_plant(struct work *work, const struct lull_batch *batch, uint64_t item);

#endif
