/* What the parts of the CUDA hook share. The constants and layouts are cuda.h's;
 * tests/hook/cuda_layout.c checks them against that header where it is installed. */
#ifndef LULL_HOOK_RUNTIMES_CUDA_CUDA_H
#define LULL_HOOK_RUNTIMES_CUDA_CUDA_H

#include "base/imports.h"
#include "hook/record/thread.h"
#include "hook/waiting/device_wait.h"
#include "hook/waiting/idle_loop.h"

enum cuda_role {
    CUDA_LAUNCH,
    CUDA_LAUNCH_EX,
    CUDA_LAUNCH_GRAPH,
    CUDA_SYNC,
    CUDA_QUERY,
    CUDA_FREE, /* waits for the device first */
    CUDA_COPY,
    CUDA_COPY_TO_DEVICE, /* as a rule it does not wait */
    CUDA_COPY_ARRAY,
    CUDA_COPY_2D,
    CUDA_COPY_3D,
    CUDA_LOOK_UP,
    CUDA_RETAIN_PRIMARY,
    CUDA_RELEASE_PRIMARY,
    CUDA_SET_PRIMARY_FLAGS,
    CUDA_GET_PRIMARY_FLAGS,
    CUDA_CREATE_CONTEXT,
    CUDA_DESTROY_CONTEXT,
    CUDA_SET_FLAGS,
    CUDA_GET_FLAGS,
};

#define CUDA_LAUNCHES(role) ((role) <= CUDA_LAUNCH_GRAPH)
#define CUDA_COPIES(role) ((role) >= CUDA_COPY && (role) <= CUDA_COPY_3D)

#include "hook/runtimes/cuda/layout.h"

/* The one kernel launch that a thread is timing between two events. */
struct cuda_sample {
    word events[2];
    struct profile_call *kernel;
    int64_t taken, asked, cost;
    uint64_t era;
};

/* What a thread has submitted and waits for is in its struct hook_device. */
struct cuda_thread {
    struct hook_thread base;
    struct hook_loop loop;
    struct hook_shown shown;
    struct ll_waiter poller; /* while that loop is idle */
    struct {
        uint64_t run;     /* brief launches timed since the last slow one */
        uint64_t untimed; /* launches to leave untimed before the next */
    } timing;
    struct cuda_sample sample;
};
HOOK_THREAD(cuda)

/* What cuGetProcAddress needs to know of a row, and where its stream is. */
struct cuda_entry {
    char family[32]; /* not a pointer, which the loader would have to rewrite */
    int since;
    bool per_thread;
};
const struct cuda_entry *cuda_entry_of(const struct hook_call *call);

word cuda_dispatch(struct hook_call *call, const word *args, const struct hook_site *site);
word cuda_dispatch_launch(struct hook_call *call, const word *args, const struct hook_site *site);

/* cuGetProcAddress, with the wrappers put in place of what it finds. */
word cuda_look_up(struct hook_call *call, const word *args);

/* The driver's functions that Lull itself calls. One that it lacks returns an error. */
struct cuda_driver {
    void *context_current, *context_device, *context_push, *context_pop;
    void *context_flags, *context_set_flags, *primary_state, *primary_set_flags;
    void *event_create, *event_record, *event_elapsed, *event_destroy;
    void *stream_is_capturing, *exchange_capture_mode, *function_name, *kernel_name;
};
extern struct ll_code cuda_code;
/* The driver that `call` leads to. */
const struct cuda_driver *cuda_driver(const struct hook_call *call);

/* A call that makes or ends a context, or sets or reads its flags. */
word cuda_context_call(struct hook_call *call, const word *args);

/* Gives every context the flag that the `wait` setting now calls for, if that has changed. */
void cuda_follow_mode(const struct hook_call *call);

enum hook_yield cuda_on_yield(const void *caller, const void *stack);

/* Moves whenever a context may have died. */
extern _Atomic uint64_t cuda_context_era;

/* A launch, wait, query, free or copy; and the same with a record of it. */
word cuda_act(struct cuda_thread *thread, struct hook_call *call, const word *args,
              const struct hook_site *site);
word cuda_recorded(struct cuda_thread *thread, struct hook_call *call, const word *args,
                   const struct hook_site *site);

/* Whether a launch into this stream would only be captured for a graph, or fail. */
bool cuda_is_capturing(const struct hook_call *call, word stream);

/* True for a kernel's first launches, until one of them has been sampled. */
bool cuda_kernel_is_new(const struct profile_call *kernel);
/* Whether it is time to collect the sample that is under way, or else to take one of `kernel`. */
bool cuda_sample_due(const struct cuda_sample *sample, const struct profile_call *kernel,
                     int64_t now);
/* Before a launch. If it returns true, stop the sample after the launch. */
bool cuda_sample_start(const struct hook_call *call, struct cuda_sample *sample,
                       struct profile_call *kernel, word stream, int64_t now);
void cuda_sample_stop(struct cuda_thread *thread, word stream, const struct record *launch);
void cuda_sample_collect(const struct cuda_driver *driver, struct cuda_thread *thread, int64_t now);

#endif
