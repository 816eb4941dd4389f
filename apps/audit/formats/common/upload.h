/* A device buffer that grows to fit what is written to it. */
#ifndef AUDIT_FORMATS_COMMON_UPLOAD_H
#define AUDIT_FORMATS_COMMON_UPLOAD_H

#include <lull/device.h>

/* Starts as zeros. */
struct audit_upload {
    struct lull_buffer *buffer;
    void *staging;
    size_t capacity;
};

/* Gives pinned memory of at least `bytes` to fill in; earlier contents may be gone. The stream
 * must have been waited for since the last audit_upload_send(). */
int audit_upload_reserve(struct audit_upload *upload, struct lull_device *device, size_t bytes);

/* Starts copying the first `bytes` of `staging` to `buffer`, and returns. */
int audit_upload_send(struct audit_upload *upload, struct lull_stream *stream, size_t bytes);

void audit_upload_free(struct audit_upload *upload, struct lull_device *device);

#endif
