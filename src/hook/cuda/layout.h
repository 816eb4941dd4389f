/* The few constants and structs of the CUDA driver API that the hook needs. */
#ifndef LULL_HOOK_CUDA_LAYOUT_H
#define LULL_HOOK_CUDA_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

enum {
    DRIVER_NEWEST_KNOWN = 13000,
    DRIVER_NOT_INITIALIZED = 3,
    DRIVER_NOT_READY = 600,
    DRIVER_STREAM_LEGACY = 1,
    DRIVER_STREAM_PER_THREAD = 2,
    DRIVER_LOOK_UP_PER_THREAD = 2,
    DRIVER_EVENT_BLOCKING = 1,
    DRIVER_EVENT_UNTIMED = 2,
    DRIVER_ATTRIBUTE_MEMORY_TYPE = 2,
    DRIVER_MEMORY_PAGEABLE = 0, /* what the driver says of memory that it does not know */
    DRIVER_MEMORY_HOST = 1,
    DRIVER_MEMORY_DEVICE = 2,
    DRIVER_MEMORY_UNIFIED = 4,
};

struct driver_launch_config {
    unsigned grid[3], block[3], shared_bytes;
    uintptr_t stream;
};

struct driver_place {
    int memory_type;
    uintptr_t host, device, array;
};

struct driver_copy_2d {
    struct {
        size_t x, y;
        struct driver_place place;
        size_t pitch;
    } from, to;
    size_t width_bytes, height;
};

struct driver_copy_3d {
    struct {
        size_t x, y, z, level;
        struct driver_place place;
        uintptr_t reserved;
        size_t pitch, height;
    } from, to;
    size_t width_bytes, height, depth;
};

#endif
