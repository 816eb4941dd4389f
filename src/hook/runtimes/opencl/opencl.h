/* What the parts of the OpenCL hook share. The constants are cl.h's;
 * tests/hook/opencl_layout.c checks them against that header. */
#ifndef LULL_HOOK_RUNTIMES_OPENCL_OPENCL_H
#define LULL_HOOK_RUNTIMES_OPENCL_OPENCL_H

#include "hook/record/thread.h"
#include "hook/waiting/device_wait.h"

enum opencl_role {
    OPENCL_WAIT,
    OPENCL_KERNEL,
    OPENCL_COMMAND, /* it blocks if it has a parameter that says so */
    OPENCL_MAP,     /* a command that returns a pointer */
};

enum { OPENCL_INVALID_OPERATION = -59, OPENCL_KERNEL_NAME = 0x1190 };

struct opencl_thread {
    struct hook_thread base;
    /* See record.c. */
    struct profile_call *alone; /* the kernel, if nothing else was submitted since a wait */
    int64_t launched;
    bool busy;
};
HOOK_THREAD(opencl)

/* Finds a way into the loop in which NVIDIA's runtime waits, if that is loaded. */
void opencl_ask_for_turns(void);
enum hook_yield opencl_on_yield(const void *caller, const void *stack);

void opencl_record(struct opencl_thread *thread, const struct hook_call *call, const word *args,
                   word result, int64_t start);

#endif
