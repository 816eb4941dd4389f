/* Bloom filters that a device fills for itself, to reject a candidate some steps before the end of
 * MD4.
 *
 * Steps that add words which all candidates share are undone for each target. The last step that
 * is left gives the first key: the result of the fourth step before it, plus its own word and
 * constant. The sums of the three steps between are the other keys. Each key has a filter, sized
 * and read as in filter.h. A coarse one before them, with one bit for each first key, is small
 * enough for a GPU's first cache.
 *
 * Filling takes a GPU a fraction of a launch, so it can be done anew as slow places change. */
#ifndef AUDIT_FORMATS_NT_DEVICE_FILTER_H
#define AUDIT_FORMATS_NT_DEVICE_FILTER_H

#include "formats/common/gpu.h"
#include "formats/nt/md4.h"

/* The steps after this one add no word below NT_SLOW_WORD. */
enum { NT_EARLIEST_LAST = 40, NT_SLOW_WORD = 3 };

/* As in fill.cl. */
struct nt_ending {
    uint32_t last;             /* the last step that is not undone */
    uint32_t words[MD4_WORDS]; /* of which only those of the later steps count */
};

struct nt_device_filter {
    struct lull_buffer *buffer; /* NULL until it is first needed */
    struct nt_ending ending;    /* that it was filled for */
};

/* Starts as zeros. */
struct nt_device_filters {
    uint64_t edition;
    struct lull_kernel *fill;
    struct lull_buffer *digests;
    uint32_t count, shift;
    struct nt_device_filter by_last[MD4_STEPS - NT_EARLIEST_LAST];
};

int audit_nt_filters_aim(struct nt_device_filters *filters, struct audit_gpu *gpu,
                         const struct audit_targets *targets);

/* Gives the filters for an ending, which are ready for whatever is next submitted to the stream. */
int audit_nt_filters_get(struct nt_device_filters *filters, struct audit_gpu *gpu,
                         const struct nt_ending *ending, const struct lull_buffer **buffer);

/* The stream must be idle. */
void audit_nt_filters_free(struct nt_device_filters *filters);

#endif
