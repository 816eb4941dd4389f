/* Memory on a device, and pinned memory on the host. */
#include "lib/device/backend.h"

#include "base/error.h"
#include "base/host.h"

#include <inttypes.h>
#include <stdlib.h>

int lull_device_free_bytes(struct lull_device *device, uint64_t *bytes)
{
    if (device)
        return device->backend->free_bytes(device, bytes);
    *bytes = ll_host_free_memory("");
    return 0;
}

int lull_buffer_create(struct lull_device *device, uint64_t bytes, struct lull_buffer **buffer)
{
    *buffer = NULL;
    if (!bytes)
        return ll_fail(EINVAL, "a buffer needs at least one byte");
    if (bytes > device->info.max_buffer_bytes)
        return ll_fail(ENOMEM, "a buffer of %" PRIu64 " bytes is past %s's limit of %" PRIu64,
                       bytes, device->info.id, device->info.max_buffer_bytes);
    struct lull_buffer *made = malloc(sizeof *made);
    if (!made)
        return ll_fail(ENOMEM, "no memory for a buffer");
    *made = (struct lull_buffer){.device = device, .bytes = bytes};
    int status = device->backend->buffer_create(made);
    if (status) {
        free(made);
        return ll_fail(-status, "no buffer of %" PRIu64 " bytes: %s", bytes, lull_error());
    }
    device->buffer_bytes += bytes;
    *buffer = made;
    return 0;
}

void lull_buffer_destroy(struct lull_buffer *buffer)
{
    if (!buffer)
        return;
    buffer->device->backend->buffer_destroy(buffer);
    buffer->device->buffer_bytes -= buffer->bytes;
    free(buffer);
}

int lull_pinned_create(struct lull_device *device, size_t bytes, void **memory)
{
    *memory = NULL;
    if (!bytes)
        return ll_fail(EINVAL, "pinned memory needs at least one byte");
    struct ll_pinned *pinned = calloc(1, sizeof *pinned);
    if (!pinned)
        return ll_fail(ENOMEM, "no memory to pin");
    pinned->bytes = bytes;
    int status = device->backend->pinned_create(device, pinned);
    if (status) {
        free(pinned);
        return status;
    }
    *memory = pinned->memory;
    pthread_mutex_lock(&device->lock);
    pinned->next = device->pinned;
    device->pinned = pinned;
    pthread_mutex_unlock(&device->lock);
    return 0;
}

void lull_pinned_destroy(struct lull_device *device, void *memory)
{
    if (!memory)
        return;
    pthread_mutex_lock(&device->lock);
    struct ll_pinned **link = &device->pinned;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    struct ll_pinned *pinned = *link;
    if (pinned)
        *link = pinned->next;
    pthread_mutex_unlock(&device->lock);
    if (pinned)
        device->backend->pinned_destroy(device, pinned);
    free(pinned);
}

bool ll_device_is_pinned(struct lull_device *device, const void *memory, size_t bytes)
{
    bool found = false;
    pthread_mutex_lock(&device->lock);
    for (const struct ll_pinned *p = device->pinned; p && !found; p = p->next)
        found = bytes <= p->bytes && (uintptr_t)memory - (uintptr_t)p->memory <= p->bytes - bytes;
    pthread_mutex_unlock(&device->lock);
    return found;
}
