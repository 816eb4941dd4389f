/* The batches that a problem may use on a device. */
#include "lib/sizing/space.h"

#include "base/clock.h"
#include "base/error.h"

#include <inttypes.h>

#define MIB (UINT64_C(1) << 20)
/* Far past any real batch, and exact in a double. */
#define MOST_ITEMS (UINT64_C(1) << 48)
#define DEFAULT_BUDGET (3 * LL_S)

enum { UNSTATED_MAX_GROUP = 1024 };

static uint64_t limit_to(uint64_t value, uint64_t limit_or_zero)
{
    return limit_or_zero ? ll_fewer(value, limit_or_zero) : value;
}

static int choose_groups(const struct lull_batch_problem *problem, uint32_t warp, uint32_t largest,
                         struct ll_batch_space *space)
{
    uint32_t fixed = problem->fixed_group, least = problem->min_group;
    if (fixed > largest || least > largest)
        return ll_fail(EINVAL,
                       "a group of %" PRIu32 " is past this kernel's limit of %" PRIu32
                       " on this device",
                       fixed > largest ? fixed : least, largest);
    if (fixed && least && fixed % least)
        return ll_fail(EINVAL,
                       "this kernel needs a group that is a multiple of %" PRIu32 ", and %" PRIu32
                       " is not",
                       least, fixed);
    space->min_group = fixed ? fixed : least ? least : ll_clamp(warp, 1, largest);
    space->max_group = space->min_group;
    while (!fixed && space->max_group <= largest / 2)
        space->max_group *= 2;
    return 0;
}

/* A driver needs memory of its own at a launch, and so may other programs. A processor's memory is
 * the host's, of which its driver knows little. The default never rules out the least batch. */
static uint64_t items_in_memory(const struct lull_batch_problem *problem,
                                const struct lull_device_info *device, uint64_t free_bytes,
                                uint64_t least)
{
    uint64_t usual =
        device->is_cpu ? free_bytes / 2 : ll_more(device->memory_bytes / 100, 256 * MIB);
    uint64_t leave = problem->leave_bytes ? problem->leave_bytes : ll_fewer(usual, free_bytes / 2);
    uint64_t items = (free_bytes - ll_fewer(leave, free_bytes)) / problem->item_bytes;
    if (!problem->leave_bytes && items < least)
        return ll_fewer(least, free_bytes / problem->item_bytes);
    return items;
}

static int fit_memory(const struct lull_batch_problem *problem,
                      const struct lull_device_info *device, uint64_t free_bytes,
                      struct ll_batch_space *space)
{
    uint64_t buffer_bytes = limit_to(UINT64_MAX, device->max_buffer_bytes);
    uint64_t buffers = limit_to(LULL_MAX_BUFFERS, problem->max_buffers), least = space->min_items;
    uint64_t fitting = items_in_memory(problem, device, free_bytes, least);
    double mib = (double)problem->item_bytes / MIB;
    if (fitting < least)
        return ll_fail(ENOMEM, "a batch of %" PRIu64 " needs %.1f MiB, but %s has %.1f MiB free%s",
                       least, mib * (double)least, device->name, (double)free_bytes / MIB,
                       problem->leave_bytes ? ", part of which is to be left for others" : "");
    space->items_per_buffer = ll_fewer(buffer_bytes / problem->item_bytes, MOST_ITEMS);
    if (space->items_per_buffer * buffers < least)
        return ll_fail(ENOMEM,
                       "a batch of %" PRIu64 " with %.1f MiB an item does not fit in %" PRIu64
                       " buffers, each of which %s limits to %.1f MiB",
                       least, mib, buffers, device->name, (double)buffer_bytes / MIB);
    space->max_items =
        ll_fewer(space->max_items, ll_fewer(fitting, space->items_per_buffer * buffers));
    return 0;
}

int ll_batch_space_make(const struct lull_batch_problem *problem,
                        const struct lull_device_info *device, uint32_t kernel_group,
                        uint64_t free_bytes, struct ll_batch_space *space)
{
    uint64_t most = limit_to(MOST_ITEMS, problem->max_items), fixed = problem->fixed_items;
    if (problem->min_launch_ns < 0 || problem->max_launch_ns < 0 || problem->budget_ns < 0)
        return ll_fail(EINVAL, "the times in lull_batch_problem cannot be negative");
    if (fixed > most)
        return ll_fail(EINVAL, "a batch of %" PRIu64 " is past this work's limit of %" PRIu64,
                       fixed, most);
    *space = (struct ll_batch_space){
        .min_items = ll_more(fixed, 1),
        .max_items = limit_to(most, fixed),
        .first_items = ll_more(fixed ? fixed : problem->first_items, 1),
        .units = ll_more(device->units, 1),
        .max_launch_ns = fixed ? LL_FOREVER : limit_to(LL_FOREVER, problem->max_launch_ns),
        .budget_ns = problem->budget_ns ? problem->budget_ns : DEFAULT_BUDGET,
        .compiles_late = device->is_cpu,
    };
    uint32_t largest = device->max_group ? device->max_group : UNSTATED_MAX_GROUP;
    largest = limit_to(limit_to(largest, kernel_group), problem->max_group);
    int status = choose_groups(problem, device->warp, largest, space);
    return status || !problem->item_bytes ? status : fit_memory(problem, device, free_bytes, space);
}
