/* The device memory of a batch, in as many buffers as it takes. */
#ifndef LULL_LIB_SIZING_POOL_H
#define LULL_LIB_SIZING_POOL_H

#include <lull/batch.h>

/* Start from the first three fields. All buffers but the last are full. */
struct ll_pool {
    struct lull_device *device;
    uint64_t item_bytes, items_per_buffer;
    uint64_t items;
    uint32_t count;
    struct lull_buffer *buffers[LULL_MAX_BUFFERS];
};

/* Grows to hold this many items, and keeps the buffers that are full. Is empty after an error. */
int ll_pool_reserve(struct ll_pool *pool, uint64_t items);

void ll_pool_release(struct ll_pool *pool);

/* The first `items` of the pool. */
struct lull_batch ll_pool_batch(const struct ll_pool *pool, uint64_t items, uint32_t group);

#endif
