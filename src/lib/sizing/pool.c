/* The device memory of a batch. */
#include "lib/sizing/pool.h"

#include "base/clock.h"

static void keep_buffers(struct ll_pool *pool, uint32_t count)
{
    while (pool->count > count)
        lull_buffer_destroy(pool->buffers[--pool->count]);
    pool->items = count * pool->items_per_buffer;
}

void ll_pool_release(struct ll_pool *pool)
{
    keep_buffers(pool, 0);
}

/* Some drivers find the memory only when it is first used. Clearing it makes them fail here and
 * not in the work, and keeps that cost out of the work's time. */
static int add_buffer(struct ll_pool *pool, struct lull_stream *stream, uint64_t items)
{
    struct lull_buffer *buffer;
    uint64_t bytes = items * pool->item_bytes;
    int status = lull_buffer_create(pool->device, bytes, &buffer);
    if (status)
        return status;
    pool->buffers[pool->count++] = buffer;
    pool->items += items;
    status = lull_buffer_fill(stream, buffer, 0, 0, bytes);
    return status ? status : lull_stream_wait(stream, 0);
}

int ll_pool_reserve(struct ll_pool *pool, uint64_t items)
{
    if (!pool->item_bytes || items <= pool->items)
        return 0;
    keep_buffers(pool, pool->items / pool->items_per_buffer);
    struct lull_stream *stream = NULL;
    int status = lull_stream_create(pool->device, &stream);
    while (!status && pool->items < items)
        status = add_buffer(pool, stream, ll_fewer(items - pool->items, pool->items_per_buffer));
    lull_stream_destroy(stream);
    if (status)
        ll_pool_release(pool);
    return status;
}

struct lull_batch ll_pool_batch(const struct ll_pool *pool, uint64_t items, uint32_t group)
{
    struct lull_batch batch = {.size = sizeof batch, .items = items, .group = group};
    if (pool->item_bytes && items) {
        batch.items_per_buffer = ll_fewer(items, pool->items_per_buffer);
        batch.buffer_count = (items - 1) / batch.items_per_buffer + 1;
        batch.buffers = pool->buffers;
    }
    return batch;
}
