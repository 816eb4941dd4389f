/* What every format's searcher holds on a device: a stream, its programs, the current block, and
 * a buffer for hits. The kernels' side of it is common.cl, which goes before a format's source:
 *
 *     lull_embed(audit audit_x_source formats/common/common.cl formats/x/x.cl) */
#ifndef AUDIT_FORMATS_COMMON_GPU_H
#define AUDIT_FORMATS_COMMON_GPU_H

#include "formats/common/upload.h"
#include "formats/format.h"

enum { AUDIT_HIT_CAPACITY = 32768 };

struct audit_program;

struct audit_gpu {
    struct lull_device *device;
    struct lull_device_info info;
    struct lull_stream *stream;
    struct audit_program *programs;

    struct audit_upload block; /* block.buffer is the kernels' `struct audit_block` */
    uint64_t block_edition;
    bool has_block;

    struct lull_buffer *hits; /* the kernels' `struct audit_hits` */
    struct audit_hits *hits_read;
};

/* After a failure, too, the caller closes. */
int audit_gpu_open(struct audit_gpu *gpu, struct lull_device *device);
void audit_gpu_close(struct audit_gpu *gpu);

/* The kernel `name` of a portable source, built once for each list of defines (ended by NULL; may
 * be NULL). Sources are told apart by address. The kernel lasts until the close. */
int audit_gpu_kernel(struct audit_gpu *gpu, const char *source, const char *const *defines,
                     const char *name, struct lull_kernel **kernel);
void audit_gpu_drop_programs(struct audit_gpu *gpu);

/* Uploads the block, unless it is there already. */
int audit_gpu_set_block(struct audit_gpu *gpu, const struct audit_block *block);

/* Submits to gpu->stream the work for a range. Its kernels pass hits to audit_hit(). */
typedef int (*audit_launch_fn)(void *context, uint64_t first, uint64_t count);

/* Launches the search's range, waits, and reports the hits that lie in it. If there are more than
 * the buffer holds, it launches the range again in parts. */
int audit_gpu_search(struct audit_gpu *gpu, const struct audit_search *search,
                     audit_launch_fn launch, void *context);

#define AUDIT_BUFFER(b) ((struct lull_argument){.buffer = (b)})
#define AUDIT_VALUE(v) ((struct lull_argument){.value = &(v), .bytes = sizeof(v)})

#endif
