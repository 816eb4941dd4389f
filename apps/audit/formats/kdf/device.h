/* What Argon2's and PBKDF2's searchers share on a device. Each begins a batch of hashes in one
 * kernel, takes them through many like steps in a second, and compares them in a third. */
#ifndef AUDIT_FORMATS_KDF_DEVICE_H
#define AUDIT_FORMATS_KDF_DEVICE_H

#include "formats/common/gpu.h"
#include "formats/kdf/job.h"
#include "formats/kdf/pace.h"

struct kdf_device {
    struct audit_gpu gpu;
    struct lull_kernel *begin, *advance, *finish;
    struct audit_pace pace;
    char problem[96];

    struct audit_upload job; /* a struct kdf_job, for these targets and this length: */
    uint64_t targets_edition;
    uint32_t length;
    bool has_job;
};

struct kdf_run;

/* What a format adds. */
struct kdf_steps {
    void (*make_message)(const struct audit_targets *targets, uint32_t length,
                         struct kdf_message *message);
    /* Submits `begin` for a part of the batch, whose block and job are uploaded. */
    int (*begin)(const struct kdf_run *run, struct kdf_part part);
    /* Submits all that follows. */
    int (*complete)(const struct kdf_run *run);
};

/* One batch of candidates on its way through the kernels. */
struct kdf_run {
    const struct kdf_steps *steps;
    struct kdf_device *device;
    const struct audit_search *search;
    const struct lull_batch *batch;
    struct audit_effort *effort;
    uint64_t first;
    uint32_t count;
};

/* For struct audit_searcher; the state is a struct kdf_device. */
int audit_kdf_open(struct lull_device *device, size_t salts, void **state);
void audit_kdf_close(void *state);
const char *audit_kdf_describe(const void *state);

/* Builds the source's kernels `begin`, `advance` and `finish`, and fills in as much of the shape as
 * the formats share. */
int audit_kdf_prepare(struct kdf_device *device, const char *source, struct audit_shape *shape);

/* Fills in the run's range itself. */
int audit_kdf_search(struct kdf_run *run);

int audit_kdf_launch(const struct kdf_run *run, struct lull_kernel *kernel, uint64_t items,
                     uint32_t group, uint64_t steps, const struct lull_argument *arguments,
                     size_t argument_count);

/* Has steps `first` to `end` - 1 submitted in pieces of bounded time, and waits for each. `width`
 * is how many of one step run side by side. */
int audit_kdf_advance(const struct kdf_run *run, uint64_t width, uint64_t first, uint64_t end,
                      int (*take)(const struct kdf_run *run, uint64_t first, uint32_t steps));

#endif
