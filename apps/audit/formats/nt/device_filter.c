/* Bloom filters that a device fills for itself. */
#include "formats/nt/device_filter.h"

#include "formats/nt/filter.h"

#include <string.h>

extern const char audit_nt_fill_source[];

enum { COARSE_BYTES = 128 * 1024, GROUP = 128 }; /* the first as in filter.cl */

void audit_nt_filters_free(struct nt_device_filters *filters)
{
    lull_buffer_destroy(filters->digests);
    for (size_t i = 0; i < sizeof filters->by_last / sizeof *filters->by_last; i++)
        lull_buffer_destroy(filters->by_last[i].buffer);
    *filters = (struct nt_device_filters){0};
}

int audit_nt_filters_aim(struct nt_device_filters *filters, struct audit_gpu *gpu,
                         const struct audit_targets *targets)
{
    if (filters->count && filters->edition == targets->edition)
        return 0;
    audit_nt_filters_free(filters);
    int status = audit_gpu_kernel(gpu, audit_nt_fill_source, NULL, "nt_fill", &filters->fill);
    if (status)
        return status;
    size_t bytes = (size_t)targets->count * targets->digest_size;
    status = lull_buffer_create(gpu->device, bytes, &filters->digests);
    if (!status)
        status = lull_buffer_write(gpu->stream, filters->digests, 0, targets->digests, bytes);
    if (!status)
        status = lull_stream_wait(gpu->stream, 0);
    filters->edition = targets->edition;
    filters->count = status ? 0 : targets->count;
    filters->shift = audit_nt_filter_shape(targets->count).shift;
    return audit_from_lull(status);
}

static int fill(const struct nt_device_filters *filters, struct audit_gpu *gpu,
                const struct nt_ending *ending, struct lull_buffer **buffer)
{
    struct nt_filter shape = audit_nt_filter_shape(filters->count);
    size_t bytes = COARSE_BYTES + nt_filter_bytes(&shape);
    int status = *buffer ? 0 : lull_buffer_create(gpu->device, bytes, buffer);
    if (status || (status = lull_buffer_fill(gpu->stream, *buffer, 0, 0, bytes)))
        return audit_from_lull(status);
    const struct lull_argument arguments[] = {AUDIT_BUFFER(filters->digests),
                                              AUDIT_VALUE(filters->count), AUDIT_VALUE(*ending),
                                              AUDIT_BUFFER(*buffer), AUDIT_VALUE(filters->shift)};
    struct lull_launch launch = {.size = sizeof launch,
                                 .items = {filters->count},
                                 .group = {GROUP},
                                 .arguments = arguments,
                                 .argument_count = sizeof arguments / sizeof *arguments};
    return audit_from_lull(lull_launch(gpu->stream, filters->fill, &launch));
}

int audit_nt_filters_get(struct nt_device_filters *filters, struct audit_gpu *gpu,
                         const struct nt_ending *ending, const struct lull_buffer **buffer)
{
    struct nt_device_filter *kept = &filters->by_last[ending->last - NT_EARLIEST_LAST];
    int status = 0;
    if (memcmp(&kept->ending, ending, sizeof *ending) != 0) {
        status = fill(filters, gpu, ending, &kept->buffer);
        kept->ending = status ? (struct nt_ending){0} : *ending;
    }
    *buffer = kept->buffer;
    return status;
}
