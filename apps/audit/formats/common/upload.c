/* A device buffer that grows to fit what is written to it. */
#include "formats/common/upload.h"

#include "support/error.h"

enum { SMALLEST = 4096 };

int audit_upload_reserve(struct audit_upload *upload, struct lull_device *device, size_t bytes)
{
    if (upload->buffer && bytes <= upload->capacity)
        return 0;
    audit_upload_free(upload, device);
    size_t capacity = bytes + bytes / 4 + SMALLEST;
    int status = audit_from_lull(lull_pinned_create(device, capacity, &upload->staging));
    if (!status)
        status = audit_from_lull(lull_buffer_create(device, capacity, &upload->buffer));
    if (!status)
        upload->capacity = capacity;
    return status;
}

int audit_upload_send(struct audit_upload *upload, struct lull_stream *stream, size_t bytes)
{
    if (!bytes)
        return 0;
    return audit_from_lull(lull_buffer_write(stream, upload->buffer, 0, upload->staging, bytes));
}

void audit_upload_free(struct audit_upload *upload, struct lull_device *device)
{
    lull_buffer_destroy(upload->buffer);
    if (upload->staging)
        lull_pinned_destroy(device, upload->staging);
    *upload = (struct audit_upload){0};
}
