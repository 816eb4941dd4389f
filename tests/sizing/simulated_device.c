/* A simulated device with one kernel. */
#include "simulated_device.h"

#include "base/error.h"
#include "base/hash.h"
#include "simulated_clock.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>

enum { LAUNCH_NS = 10000, SPILL_COST = 20, DELAY_COST = 5 };

struct lull_buffer {
    struct lull_device *device;
    uint64_t bytes;
};

static bool overflows(const struct lull_device *device, uint64_t more)
{
    return device->used_bytes + device->taken_bytes + device->hidden_bytes + more >
           device->info.memory_bytes;
}

static double wave_time(const struct lull_device *device, uint64_t items, uint32_t group)
{
    double latency = device->latency_ns / (device->group_per_item ? group : 1);
    return items ? fmax(latency, device->items_per_s ? 1e9 * items / device->items_per_s : 0) : 0;
}

double simulated_time(const struct lull_device *device, uint64_t items, uint32_t group)
{
    uint64_t groups = (uint64_t)device->threads_per_unit / group * device->info.units;
    uint64_t wave = groups * (device->group_per_item ? 1 : group), waves = items / wave;
    double ns = waves * wave_time(device, wave, group) + wave_time(device, items % wave, group);
    if (device->best_group)
        ns *= pow(device->group_cost, fabs(log2((double)group / device->best_group)));
    if (device->slow_bytes && items * device->item_bytes > device->slow_bytes)
        ns *= 2;
    return LAUNCH_NS + ns;
}

static void check_buffers(const struct lull_device *device, const struct lull_batch *batch)
{
    uint64_t left = device->item_bytes ? batch->items : 0;
    for (uint32_t i = 0; i < batch->buffer_count; i++) {
        uint64_t here = left < batch->items_per_buffer ? left : batch->items_per_buffer;
        assert_true(here && batch->buffers[i]->bytes >= here * device->item_bytes);
        left -= here;
    }
    assert_int_equal(left, 0);
}

int simulated_work(void *context, const struct lull_batch *batch, int64_t *longest_ns)
{
    (void)longest_ns;
    struct lull_device *device = context;
    check_buffers(device, batch);
    if (++device->runs == device->cancelled_run)
        return -ECANCELED;
    if (batch->items < device->least_items ||
        (device->largest_group && batch->group > device->largest_group))
        return ll_fail(EINVAL, "the helper kernel cannot run");
    bool full = overflows(device, device->launch_bytes);
    if (full && !device->spills)
        return ll_fail(ENOMEM, "out of resources at the launch");
    double chance = (double)(ll_hash(ll_hash(simulated_ns, 0), 0) % 1000) / 1000;
    int64_t ns = simulated_time(device, batch->items, batch->group) * (full ? SPILL_COST : 1) *
                 (device->runs == device->delayed_run ? DELAY_COST : 1) *
                 (1 + device->noise * chance);
    simulated_ns += ns;
    device->longest_ns = ns > device->longest_ns ? ns : device->longest_ns;
    return 0;
}

int lull_device_describe(const struct lull_device *device, struct lull_device_info *info)
{
    *info = device->info;
    info->size = sizeof *info;
    return 0;
}

int lull_kernel_describe(const struct lull_kernel *kernel, struct lull_kernel_info *info)
{
    *info = kernel->info;
    return 0;
}

int lull_device_free_bytes(struct lull_device *device, uint64_t *bytes)
{
    uint64_t gone = device->taken_bytes + device->used_bytes;
    *bytes = gone < device->info.memory_bytes ? device->info.memory_bytes - gone : 0;
    return 0;
}

int lull_buffer_create(struct lull_device *device, uint64_t bytes, struct lull_buffer **buffer)
{
    assert_in_range(bytes, 1, device->info.max_buffer_bytes);
    *buffer = test_malloc(sizeof **buffer);
    **buffer = (struct lull_buffer){device, bytes};
    device->allocations++;
    device->used_bytes += bytes;
    if (device->used_bytes > device->most_bytes)
        device->most_bytes = device->used_bytes;
    return 0;
}

void lull_buffer_destroy(struct lull_buffer *buffer)
{
    buffer->device->used_bytes -= buffer->bytes;
    test_free(buffer);
}

int lull_buffer_fill(struct lull_stream *stream, struct lull_buffer *buffer, uint64_t offset,
                     uint8_t value, uint64_t bytes)
{
    (void)stream, (void)value;
    assert_true(offset + bytes <= buffer->bytes);
    if (overflows(buffer->device, 0) && !buffer->device->spills)
        return ll_fail(ENOMEM, "out of memory at first use");
    return 0;
}

int lull_stream_create(struct lull_device *device, struct lull_stream **stream)
{
    (void)device;
    *stream = test_malloc(1);
    return 0;
}

void lull_stream_destroy(struct lull_stream *stream)
{
    test_free(stream);
}

int lull_stream_wait(struct lull_stream *stream, int64_t timeout_ns)
{
    (void)stream, (void)timeout_ns;
    return 0;
}
