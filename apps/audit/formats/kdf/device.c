/* What Argon2's and PBKDF2's searchers share on a device. */
#include "formats/kdf/device.h"

#include "formats/kdf/stop.h"

#include <endian.h>
#include <lull/wait.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MIN_GROUP = 32, MAX_GROUP = 256, MAX_ITEMS = 1 << 24 };

int audit_kdf_open(struct lull_device *device, size_t salts, void **state)
{
    (void)salts;
    struct kdf_device *opened = calloc(1, sizeof *opened);
    if (!opened)
        return audit_no_memory();
    int status = audit_gpu_open(&opened->gpu, device);
    if (status < 0)
        audit_kdf_close(opened);
    else
        *state = opened;
    return status;
}

void audit_kdf_close(void *state)
{
    struct kdf_device *device = state;
    if (device->gpu.stream)
        lull_stream_wait(device->gpu.stream, 0);
    audit_upload_free(&device->job, device->gpu.device);
    audit_gpu_close(&device->gpu);
    free(device);
}

const char *audit_kdf_describe(const void *state)
{
    const struct kdf_device *device = state;
    return device->gpu.info.api == LULL_DEVICE_CUDA ? "CUDA" : "OpenCL";
}

static int build(struct kdf_device *device, const char *source)
{
    if (device->finish)
        return 0;
    int status = audit_gpu_kernel(&device->gpu, source, NULL, "begin", &device->begin);
    if (status == 0)
        status = audit_gpu_kernel(&device->gpu, source, NULL, "advance", &device->advance);
    if (status == 0)
        status = audit_gpu_kernel(&device->gpu, source, NULL, "finish", &device->finish);
    return status;
}

static int upload_job(struct kdf_device *device, const struct audit_targets *targets,
                      const struct kdf_message *message)
{
    size_t bytes = sizeof(struct kdf_job) + targets->count * sizeof(uint32_t);
    int status = audit_from_lull(lull_stream_wait(device->gpu.stream, 0));
    if (status == 0)
        status = audit_upload_reserve(&device->job, device->gpu.device, bytes);
    if (status < 0)
        return status;
    struct kdf_job *job = device->job.staging;
    *job = (struct kdf_job){*message, targets->count};
    uint32_t *starts = (uint32_t *)(job + 1);
    for (size_t i = 0; i < targets->count; i++) {
        memcpy(&starts[i], targets->digests + i * targets->digest_size, sizeof *starts);
        starts[i] = be32toh(starts[i]);
    }
    return audit_upload_send(&device->job, device->gpu.stream, bytes);
}

int audit_kdf_prepare(struct kdf_device *device, const char *source, struct audit_shape *shape)
{
    *shape = (struct audit_shape){.grain = 1,
                                  .items_per_grain = 1,
                                  .sizing = {.size = sizeof shape->sizing,
                                             .problem = device->problem,
                                             .max_items = MAX_ITEMS,
                                             .min_group = MIN_GROUP,
                                             .max_group = MAX_GROUP,
                                             .max_launch_ns = AUDIT_PACE_LONGEST_NS}};
    return build(device, source);
}

static int set_job(const struct kdf_run *run, uint32_t length)
{
    struct kdf_device *device = run->device;
    const struct audit_targets *targets = run->search->targets;
    if (device->has_job && device->targets_edition == targets->edition && device->length == length)
        return 0;
    struct kdf_message message;
    run->steps->make_message(targets, length, &message);
    int status = upload_job(device, targets, &message);
    device->has_job = status == 0;
    device->targets_edition = targets->edition;
    device->length = length;
    return status;
}

static int begin_range(const struct kdf_run *run, struct audit_range range, uint32_t at)
{
    uint64_t distinct = MIN(range.count, audit_block_size(range.block) - range.first);
    int status = set_job(run, range.block->length);
    if (status == 0)
        status = audit_gpu_set_block(&run->device->gpu, range.block);
    if (status == 0)
        status = run->steps->begin(run, (struct kdf_part){range.first, at, range.count, distinct});
    return status;
}

static int submit(void *context, uint64_t first, uint64_t count)
{
    struct kdf_run *run = context;
    run->first = first;
    run->count = count;
    run->effort->computed += count;
    for (uint32_t at = 0; at < count;) {
        struct audit_range range = audit_search_locate(run->search, first + at, count - at);
        int status = begin_range(run, range, at);
        if (status < 0)
            return status;
        at += range.count;
    }
    return run->steps->complete(run);
}

int audit_kdf_search(struct kdf_run *run)
{
    *run->effort = (struct audit_effort){0};
    return audit_gpu_search(&run->device->gpu, run->search, submit, run);
}

int audit_kdf_launch(const struct kdf_run *run, struct lull_kernel *kernel, uint64_t items,
                     uint32_t group, uint64_t steps, const struct lull_argument *arguments,
                     size_t argument_count)
{
    struct lull_launch launch = {.size = sizeof launch,
                                 .items = {items},
                                 .group = {group},
                                 .arguments = arguments,
                                 .argument_count = argument_count,
                                 .work = steps};
    return audit_from_lull(lull_launch(run->device->gpu.stream, kernel, &launch));
}

int audit_kdf_advance(const struct kdf_run *run, uint64_t width, uint64_t first, uint64_t end,
                      int (*take)(const struct kdf_run *run, uint64_t first, uint32_t steps))
{
    struct kdf_device *device = run->device;
    while (first < end) {
        uint32_t steps = audit_pace_steps(&device->pace, width);
        if (steps > end - first)
            steps = end - first;
        int64_t start = lull_now();
        int status = audit_check_stop(run->search->stop);
        if (status == 0)
            status = take(run, first, steps);
        if (status == 0)
            status = audit_from_lull(lull_stream_wait(device->gpu.stream, 0));
        if (status < 0)
            return status;
        int64_t ns = lull_now() - start;
        audit_pace_learn(&device->pace, steps, ns);
        if (ns > run->effort->longest_ns)
            run->effort->longest_ns = ns;
        first += steps;
    }
    return 0;
}
