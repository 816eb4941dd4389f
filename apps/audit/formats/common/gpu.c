/* A searcher's stream on a device, and the hits that come back on it. */
#include "formats/common/gpu.h"

#include <stddef.h>

/* As in common.cl. */
struct audit_hits {
    uint32_t count, overflowed;
    uint64_t index[AUDIT_HIT_CAPACITY];
};

enum { HEADER = offsetof(struct audit_hits, index), READ_AT_ONCE = 127, PARTS = 4 };

int audit_gpu_open(struct audit_gpu *gpu, struct lull_device *device)
{
    *gpu = (struct audit_gpu){.device = device, .info.size = sizeof gpu->info};
    void *pinned = NULL;
    int status = lull_device_describe(device, &gpu->info);
    if (!status)
        status = lull_stream_create(device, &gpu->stream);
    if (!status)
        status = lull_buffer_create(device, sizeof(struct audit_hits), &gpu->hits);
    if (!status)
        status = lull_pinned_create(device, sizeof(struct audit_hits), &pinned);
    if (!status)
        status = lull_buffer_fill(gpu->stream, gpu->hits, 0, 0, HEADER);
    gpu->hits_read = pinned;
    return audit_from_lull(status);
}

void audit_gpu_close(struct audit_gpu *gpu)
{
    if (gpu->stream)
        lull_stream_wait(gpu->stream, 0);
    audit_gpu_drop_programs(gpu);
    audit_upload_free(&gpu->block, gpu->device);
    lull_buffer_destroy(gpu->hits);
    if (gpu->hits_read)
        lull_pinned_destroy(gpu->device, gpu->hits_read);
    lull_stream_destroy(gpu->stream);
    *gpu = (struct audit_gpu){0};
}

static int read_hits(struct audit_gpu *gpu, size_t count)
{
    size_t bytes = HEADER + count * sizeof(uint64_t);
    int status = lull_buffer_read(gpu->stream, gpu->hits, 0, gpu->hits_read, bytes);
    return status ? status : lull_stream_wait(gpu->stream, 0);
}

/* Fetches the hits and leaves the device's buffer empty. Most launches need one small transfer. */
static int collect_hits(struct audit_gpu *gpu)
{
    const struct audit_hits *hits = gpu->hits_read;
    int status = read_hits(gpu, READ_AT_ONCE);
    if (!status && hits->count > READ_AT_ONCE && !hits->overflowed)
        status = read_hits(gpu, hits->count);
    if (!status && (hits->count || hits->overflowed))
        status = lull_buffer_fill(gpu->stream, gpu->hits, 0, 0, HEADER);
    return audit_from_lull(status);
}

static int search_in_parts(struct audit_gpu *gpu, const struct audit_search *whole,
                           audit_launch_fn launch, void *context)
{
    if (whole->count == 1) {
        /* Only its neighbours in a grain can have filled the buffer; the auditor will check. */
        whole->report(whole->context, whole->first);
        return 0;
    }
    struct audit_search part = *whole;
    uint64_t step = (whole->count - 1) / PARTS + 1;
    int status = 0;
    for (uint64_t left = whole->count; left && !status; left -= part.count) {
        part.first = whole->first + (whole->count - left);
        part.count = left < step ? left : step;
        status = audit_gpu_search(gpu, &part, launch, context);
    }
    return status;
}

int audit_gpu_search(struct audit_gpu *gpu, const struct audit_search *search,
                     audit_launch_fn launch, void *context)
{
    if (!search->count)
        return 0;
    int status = launch(context, search->first, search->count);
    if (!status)
        status = collect_hits(gpu);
    if (status)
        return status;
    const struct audit_hits *hits = gpu->hits_read;
    if (hits->overflowed)
        return search_in_parts(gpu, search, launch, context);
    for (uint32_t i = 0; i < hits->count; i++)
        if (hits->index[i] - search->first < search->count)
            search->report(search->context, hits->index[i]);
    return 0;
}
