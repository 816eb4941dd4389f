/* Reading CUDA calls' arguments, and the short way through a wrapper. A host-bound program makes a
 * call every few microseconds, and evicts Lull's code in between, so the usual one is inline. */
#ifndef LULL_HOOK_RUNTIMES_CUDA_QUICK_H
#define LULL_HOOK_RUNTIMES_CUDA_QUICK_H

#include "hook/runtimes/cuda/cuda.h"

struct cuda_launch {
    word kernel, stream; /* as given, so 0 for the default stream */
    uint64_t shape;
};

HOOK_INLINE uint64_t cuda_shape_of(const unsigned grid[3], const unsigned block[3])
{
    uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
    return (uint64_t)grid[0] * grid[1] * grid[2] ^ threads << 40;
}

/* Returns false if the call is no launch. */
HOOK_INLINE bool cuda_read_launch(enum cuda_role role, const word *args, struct cuda_launch *launch)
{
    const struct driver_launch_config *config = (const void *)args[0];
    if (role == CUDA_LAUNCH)
        *launch = (struct cuda_launch){args[0], args[8],
                                       cuda_shape_of((unsigned[]){args[1], args[2], args[3]},
                                                     (unsigned[]){args[4], args[5], args[6]})};
    else if (role == CUDA_LAUNCH_EX && config)
        *launch = (struct cuda_launch){args[1], config->stream,
                                       cuda_shape_of(config->grid, config->block)};
    else if (role == CUDA_LAUNCH_GRAPH)
        *launch = (struct cuda_launch){args[0], args[1], 0};
    else
        return false;
    return true;
}

HOOK_INLINE word cuda_submit(struct hook_call *call, const word *args,
                             const struct cuda_launch *launch)
{
    hook_this_device->row = call;
    hook_device_enter(hook_this_device, HOOK_LAUNCHES, launch->kernel, launch->shape);
    return hook_device_launched(hook_this_device, hook_pass(call, args));
}

HOOK_INLINE uint64_t cuda_copy_bytes(enum cuda_role role, const word *args)
{
    const struct driver_copy_2d *plane = (const void *)args[0];
    const struct driver_copy_3d *box = (const void *)args[0];
    if (role == CUDA_COPY_2D)
        return plane ? plane->width_bytes * plane->height : 0;
    if (role == CUDA_COPY_3D)
        return box ? box->width_bytes * box->height * box->depth : 0;
    return args[role == CUDA_COPY_ARRAY ? 3 : 2];
}

HOOK_INLINE word cuda_wait_or_copy(struct hook_device *device, enum cuda_role role, void *real,
                                   int arity, const word *args)
{
    if (!CUDA_COPIES(role))
        return hook_device_call(device, role == CUDA_SYNC ? HOOK_WAITS : HOOK_MAY_WAIT, 0, real,
                                arity, args);
    bool has_stream = role == CUDA_COPY ? arity == 4 : arity == 2;
    return hook_device_call(
        device, has_stream || role == CUDA_COPY_TO_DEVICE ? HOOK_QUEUES_COPY : HOOK_COPIES,
        cuda_copy_bytes(role, args), real, arity, args);
}

/* Returns false, having done nothing, if the call needs more than to be noted. */
HOOK_INLINE bool cuda_call_quickly(const struct hook_call *call, enum cuda_role role, int arity,
                                   const word *args, word *result)
{
    if (role == CUDA_QUERY || role >= CUDA_LOOK_UP)
        return false;
    struct hook_device *device = hook_this_device;
    void *real = atomic_load_explicit(&call->real, memory_order_acquire);
    if (__builtin_expect(!device || !device->quick || device->call || !real, 0))
        return false;
    device->row = call;
    struct cuda_launch launch;
    if (cuda_read_launch(role, args, &launch)) {
        hook_device_enter(device, HOOK_LAUNCHES, launch.kernel, launch.shape);
        *result = hook_device_launched(device, hook_invoke(real, arity, args));
        return true;
    }
    if (CUDA_LAUNCHES(role) || !device->gives_turns)
        return false;
    *result = cuda_wait_or_copy(device, role, real, arity, args);
    return true;
}

#endif
