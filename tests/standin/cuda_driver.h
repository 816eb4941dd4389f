/* What the stand-in CUDA driver and the program that tests with it share. */
#ifndef LULL_TESTS_STANDIN_CUDA_DRIVER_H
#define LULL_TESTS_STANDIN_CUDA_DRIVER_H

#include <stddef.h>
#include <stdint.h>

enum {
    PER_THREAD = 2,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    NOT_READY = 600,
    NOT_SUPPORTED = 801,
    CAPTURE_INVALIDATED = 901,
};
/* Device addresses: a copy to the first returns at once, and one to the second waits. */
enum { STAGED = 1, BLOCKING };
#define BAD_STREAM ((void *)0xbad0)

struct standin_counts {
    int64_t spun_ns; /* in the driver's own waits */
    int64_t queries;
    int live_events;
};

#endif
