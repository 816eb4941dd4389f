/* What the stand-in CUDA driver and the programs that test with it share. */
#ifndef LULL_TESTS_STANDIN_CUDA_DRIVER_H
#define LULL_TESTS_STANDIN_CUDA_DRIVER_H

#include <stddef.h>
#include <stdint.h>

enum {
    PER_THREAD = 2,
    INVALID_VALUE = 1,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    NOT_READY = 600,
    PRIMARY_ACTIVE = 708,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901,
};
enum { SCHEDULE_SPIN = 1, SCHEDULE_YIELD = 2, SCHEDULE_BLOCK = 4, SCHEDULE_MASK = 7, MAP_HOST = 8 };
enum { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED };
enum { EVENT_BLOCKING = 1, QUEUE_DEPTH = 512, COPY_PIECE = 1 << 20 };
#define BAD_STREAM ((void *)0xbad0)

struct standin_counts {
    int64_t spun_ns; /* CPU time inside the driver's waiting loop */
    int64_t turns;   /* calls of sched_yield from it */
    int64_t idle_ns; /* for which a stream had run dry when more work came */
    int live_events;
};

#endif
