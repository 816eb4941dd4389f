/* What the parts of the OpenCL hook share. The constants are cl.h's;
 * tests/hook/opencl_layout.c checks them against that header. */
#ifndef LULL_HOOK_OPENCL_OPENCL_H
#define LULL_HOOK_OPENCL_OPENCL_H

#include "hook/thread.h"

enum opencl_role {
    OPENCL_FINISH,
    OPENCL_WAIT,
    OPENCL_KERNEL,
    OPENCL_SUBMIT,
    OPENCL_READ,
    OPENCL_WRITE,
    OPENCL_MAP, /* a read that returns a pointer */
};

enum {
    OPENCL_INVALID_OPERATION = -59,
    OPENCL_DEVICE_VENDOR_ID = 0x1001,
    OPENCL_QUEUE_DEVICE = 0x1091,
    OPENCL_QUEUE_PROPERTIES = 0x1093,
    OPENCL_QUEUE_OUT_OF_ORDER = 1,
    OPENCL_KERNEL_NAME = 0x1190,
    OPENCL_EVENT_QUEUE = 0x11D0,
    OPENCL_EVENT_STATUS = 0x11D3,
};

/* What a blocking call waits for: everything in `queue` if that is not 0, and the events. */
struct opencl_target {
    word queue;
    const word *events;
    unsigned event_count;
};

/* Waits cheaply where the runtime would not, then makes the call. */
word opencl_wait(struct hook_thread *thread, struct opencl_target target,
                 enum hook_blocking blocking, struct hook_call *call, const word *args);

void opencl_record(struct hook_thread *thread, const struct hook_call *call, const word *args,
                   word result, int64_t start);

#endif
