/* What the parts of the CUDA hook share. The constants and layouts are cuda.h's;
 * tests/hook/cuda_layout.c checks them against that header where it is installed. */
#ifndef LULL_HOOK_CUDA_CUDA_H
#define LULL_HOOK_CUDA_CUDA_H

#include "hook/thread.h"

enum cuda_role {
    CUDA_LOOK_UP,
    CUDA_LAUNCH,
    CUDA_LAUNCH_EX,
    CUDA_LAUNCH_GRAPH,
    CUDA_SYNC_STREAM,
    CUDA_SYNC_EVENT,
    CUDA_SYNC_CONTEXT,
    CUDA_QUERY,
    CUDA_COPY_TO_HOST,
    CUDA_COPY_FROM_HOST,
    CUDA_COPY_ON_DEVICE, /* or otherwise never blocking */
    CUDA_COPY_ANY,
    CUDA_COPY_2D,
    CUDA_COPY_3D,
    CUDA_BEGIN_CAPTURE,
    CUDA_END_CAPTURE,
    CUDA_DESTROY,
};

#define CUDA_LAUNCHES(role) ((role) >= CUDA_LAUNCH && (role) <= CUDA_LAUNCH_GRAPH)

#include "hook/cuda/layout.h"

/* What cuGetProcAddress needs to know of a row, and where its stream is. */
struct cuda_entry {
    const char *family;
    int since;
    bool per_thread;
};
const struct cuda_entry *cuda_entry_of(const struct hook_call *call);

word cuda_dispatch(struct hook_call *call, const word *args, const struct hook_site *site);
word cuda_dispatch_launch(struct hook_call *call, const word *args, const struct hook_site *site);

/* cuGetProcAddress, with the wrappers put in place of what it finds. */
word cuda_look_up(struct hook_call *call, const word *args);

/* The driver's functions that Lull itself calls. Those after `event_destroy` may be NULL. */
struct cuda_driver {
    void *stream_query, *stream_is_capturing, *event_query, *event_create, *event_record;
    void *event_synchronize, *pointer_attributes, *context_current, *event_destroy;
    void *context_record_event, *event_elapsed, *function_name, *kernel_name;
};
/* NULL if the library that `call` leads to is not a whole driver. */
const struct cuda_driver *cuda_driver(const struct hook_call *call);

/* The stream that a call acts on, with the default one spelt out. */
word cuda_stream_of(const struct hook_call *call, word given);

/* Stream captures in progress, and a count that moves whenever a stream may have died. */
extern _Atomic int cuda_captures;
extern _Atomic uint64_t cuda_era, cuda_context_era;

/* Waits cheaply for the stream, event or context that `role` names, then makes the call. */
word cuda_wait(struct hook_thread *thread, enum cuda_role role, word object,
               enum hook_blocking blocking, struct hook_call *call, const word *args);

struct cuda_launch {
    word kernel, stream;
    uint64_t shape;
};
/* Returns false if the call is no launch. */
bool cuda_read_launch(const struct hook_call *call, const word *args, struct cuda_launch *launch);
word cuda_launch(struct hook_thread *thread, struct hook_call *call, const word *args);

/* A launch, wait, query or copy; and the same with a record of it. */
word cuda_act(struct hook_thread *thread, struct hook_call *call, const word *args,
              const struct hook_site *site);
word cuda_recorded(struct hook_thread *thread, struct hook_call *call, const word *args,
                   const struct hook_site *site);

static inline unsigned cuda_record_id(const struct hook_call *call)
{
    return RECORD_CUDA + (unsigned)(call - hook_cuda_table.calls);
}

/* True for a kernel's first launches, until one of them has been sampled. */
bool cuda_kernel_is_new(const struct profile_call *kernel);
/* Whether it is time to collect the sample that is under way, or else to take one of `kernel`. */
bool cuda_sample_due(const struct cuda_sample *sample, const struct profile_call *kernel,
                     int64_t now);
/* Before a launch. If it returns true, stop the sample after the launch. */
bool cuda_sample_start(const struct cuda_driver *driver, struct cuda_sample *sample,
                       struct profile_call *kernel, word stream, int64_t now);
void cuda_sample_stop(const struct cuda_driver *driver, struct hook_thread *thread, word stream,
                      const struct record *launch);
void cuda_sample_collect(const struct cuda_driver *driver, struct hook_thread *thread, int64_t now);

uint64_t cuda_copy_bytes(const struct hook_call *call, const word *args);
word cuda_copy(struct hook_thread *thread, struct hook_call *call, const word *args);

#endif
