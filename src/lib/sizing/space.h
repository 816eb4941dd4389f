/* The batches that a problem may use on a device, and the refusal of those that it may not. */
#ifndef LULL_LIB_SIZING_SPACE_H
#define LULL_LIB_SIZING_SPACE_H

#include <lull/batch.h>
#include <stdbool.h>

struct ll_batch_space {
    uint64_t min_items, max_items;
    uint64_t first_items;
    uint64_t items_per_buffer;
    uint32_t min_group, max_group; /* groups double from one to the other */
    uint32_t units;                /* at least 1 */
    int64_t max_launch_ns;         /* LL_FOREVER if there is no limit */
    int64_t budget_ns;
    bool compiles_late; /* the first launch of each group is slow */
};

/* `kernel_group` is the largest that the kernel takes, or 0. `free_bytes` must include what the
 * sizer itself holds. */
int ll_batch_space_make(const struct lull_batch_problem *problem,
                        const struct lull_device_info *device, uint32_t kernel_group,
                        uint64_t free_bytes, struct ll_batch_space *space);

#endif
