/* The few constants and structs of the CUDA driver API that the hook needs. */
#ifndef LULL_HOOK_RUNTIMES_CUDA_LAYOUT_H
#define LULL_HOOK_RUNTIMES_CUDA_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

enum {
    DRIVER_NEWEST_KNOWN = 13000,
    DRIVER_NOT_INITIALIZED = 3,
    DRIVER_NOT_READY = 600,
    DRIVER_STREAM_LEGACY = 1,
    DRIVER_STREAM_PER_THREAD = 2,
    DRIVER_LOOK_UP_PER_THREAD = 2,
    DRIVER_SCHEDULE_SPIN = 1, /* 0 leaves the choice to the driver, which spins */
    DRIVER_SCHEDULE_YIELD = 2,
    DRIVER_SCHEDULE_BLOCK = 4,
    DRIVER_SCHEDULE_MASK = 7,
    DRIVER_MAP_HOST = 8,
    DRIVER_CAPTURE_RELAXED = 2,
};

struct driver_launch_config {
    unsigned grid[3], block[3], shared_bytes;
    uintptr_t stream;
};

/* Each begins with its source and its target. */
struct driver_copy_2d {
    uintptr_t places[14];
    size_t width_bytes, height;
};

struct driver_copy_3d {
    uintptr_t places[22];
    size_t width_bytes, height, depth;
};

#endif
