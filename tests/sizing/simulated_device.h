/* A simulated device with one kernel. It stands in for the device layer, below the public sizer. */
#ifndef LULL_TESTS_SIMULATED_DEVICE_H
#define LULL_TESTS_SIMULATED_DEVICE_H

#include <lull/batch.h>
#include <stdbool.h>

#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

/* Zero turns each fault off. */
struct lull_device {
    struct lull_device_info info;
    uint64_t item_bytes;

    /* Groups run in waves. A wave takes `latency_ns`, or longer if it is past `items_per_s`. */
    uint32_t threads_per_unit;
    bool group_per_item; /* all a group's threads share one item, and its latency */
    double latency_ns, items_per_s;
    uint32_t best_group; /* each doubling away from it takes `group_cost` times as long */
    double group_cost;

    uint64_t taken_bytes;   /* by others, as the driver reports */
    uint64_t hidden_bytes;  /* by others, unreported: allocations succeed and their use fails */
    uint64_t launch_bytes;  /* that a launch needs besides */
    bool spills;            /* where memory would run out, the work gets 20 times slower */
    uint64_t slow_bytes;    /* a batch past this is half as fast */
    uint64_t least_items;   /* the work refuses fewer */
    uint32_t largest_group; /* the work refuses more, though the kernel does not say so */
    double noise;           /* runs take up to this share longer */
    unsigned delayed_run;   /* the number of a run that takes 5 times as long */
    unsigned cancelled_run;

    uint64_t used_bytes, most_bytes;
    unsigned runs, allocations;
    int64_t longest_ns;
};

struct lull_kernel {
    struct lull_kernel_info info;
};

/* The work's time without noise or faults of memory. */
double simulated_time(const struct lull_device *device, uint64_t items, uint32_t group);

/* The work, whose context is the device. Fails the test on a batch whose buffers are too small. */
int simulated_work(void *context, const struct lull_batch *batch, int64_t *longest_ns);

#endif
