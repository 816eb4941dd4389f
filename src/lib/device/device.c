/* Finding and opening devices. */
#include "lib/device/backend.h"

#include "base/clock.h"
#include "base/sized.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const struct ll_backend *const backends[] = {&ll_cuda_backend, &ll_opencl_backend, NULL};

static int describe(const struct ll_backend *backend, int index, struct lull_device_info *info)
{
    *info = (struct lull_device_info){.size = sizeof *info};
    snprintf(info->id, sizeof info->id, "%s:%d", backend->name, index);
    return backend->describe(index, info);
}

static int find_nth(size_t nth, const struct ll_backend **backend, int *index)
{
    for (size_t i = 0; backends[i]; i++) {
        size_t count = (size_t)ll_max(backends[i]->count(), 0);
        if (nth < count) {
            *backend = backends[i];
            *index = (int)nth;
            return 0;
        }
        nth -= count;
    }
    return ll_fail(ENODEV, "this machine has no such CUDA or OpenCL device");
}

static int find_named(const char *id, const struct ll_backend **backend, int *index)
{
    size_t length = strcspn(id, ":");
    int64_t number = 0;
    *backend = NULL;
    for (size_t i = 0; backends[i]; i++)
        if (strlen(backends[i]->name) == length && !strncasecmp(id, backends[i]->name, length))
            *backend = backends[i];
    if (!*backend || (id[length] && !ll_parse_integer(id + length + 1, 0, INT32_MAX, &number)))
        return ll_fail(EINVAL, "a device is named like cuda:0 or opencl:0, not '%.60s'", id);
    int count = (*backend)->count();
    if (count < 0)
        return ll_fail(ENODEV, "there is no device %s: %s", id, lull_error());
    if (number >= count)
        return ll_fail(ENODEV, "there is no device %s: %s has %d", id, (*backend)->name, count);
    *index = (int)number;
    return 0;
}

int lull_device_list(size_t index, struct lull_device_info *info)
{
    const struct ll_backend *backend;
    struct lull_device_info whole;
    int number, status = find_nth(index, &backend, &number);
    if (!status)
        status = describe(backend, number, &whole);
    return status ? status : ll_sized_write(info, &whole, sizeof whole, "lull_device_info");
}

int lull_device_open(const char *id, struct lull_device **device)
{
    const struct ll_backend *backend;
    int index, status = id ? find_named(id, &backend, &index) : find_nth(0, &backend, &index);
    *device = NULL;
    if (status)
        return status;
    struct lull_device *made = calloc(1, sizeof *made);
    if (!made)
        return ll_fail(ENOMEM, "no memory for a device");
    made->backend = backend;
    pthread_mutex_init(&made->lock, NULL);
    if ((status = describe(backend, index, &made->info)) || (status = backend->open(index, made))) {
        free(made);
        return status;
    }
    *device = made;
    return 0;
}

void lull_device_close(struct lull_device *device)
{
    if (!device)
        return;
    while (device->pinned)
        lull_pinned_destroy(device, device->pinned->memory);
    device->backend->close(device);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

int lull_device_describe(const struct lull_device *device, struct lull_device_info *info)
{
    return ll_sized_write(info, &device->info, sizeof device->info, "lull_device_info");
}
