/* The waits that hide in CUDA copies. The rules are those of "API synchronization behavior" in the
 * driver API's manual. A copy that the driver would run asynchronously is never made to wait. */
#include "hook/cuda/cuda.h"

struct copy {
    struct driver_place from, to;
    uint64_t bytes;
    word stream;
    bool asynchronous;
};

static struct driver_place place(int memory_type, word address)
{
    return (struct driver_place){memory_type, address, address, 0};
}

static bool read_copy(const struct hook_call *call, const word *args, struct copy *copy)
{
    bool described = call->role == CUDA_COPY_2D || call->role == CUDA_COPY_3D;
    if (described && !args[0])
        return false;
    copy->asynchronous = call->arity == (described ? 2 : 4);
    copy->stream = cuda_stream_of(call, copy->asynchronous ? args[call->arity - 1] : 0);
    if (call->role == CUDA_COPY_2D) {
        const struct driver_copy_2d *plane = (const void *)args[0];
        copy->from = plane->from.place;
        copy->to = plane->to.place;
        copy->bytes = plane->width_bytes * plane->height;
    } else if (call->role == CUDA_COPY_3D) {
        const struct driver_copy_3d *box = (const void *)args[0];
        copy->from = box->from.place;
        copy->to = box->to.place;
        copy->bytes = box->width_bytes * box->height * box->depth;
    } else {
        int other = call->role == CUDA_COPY_ANY ? DRIVER_MEMORY_UNIFIED : DRIVER_MEMORY_DEVICE;
        copy->from = place(call->role == CUDA_COPY_FROM_HOST ? DRIVER_MEMORY_HOST : other, args[1]);
        copy->to = place(call->role == CUDA_COPY_TO_HOST ? DRIVER_MEMORY_HOST : other, args[0]);
        copy->bytes = args[2];
    }
    return true;
}

uint64_t cuda_copy_bytes(const struct hook_call *call, const word *args)
{
    struct copy copy;
    return read_copy(call, args, &copy) ? copy.bytes : 0;
}

/* DRIVER_MEMORY_PAGEABLE, _HOST for pinned memory, or _DEVICE for the rest and on errors. */
static int memory_at(const struct cuda_driver *driver, struct driver_place at)
{
    if (at.memory_type != DRIVER_MEMORY_HOST && at.memory_type != DRIVER_MEMORY_UNIFIED)
        return DRIVER_MEMORY_DEVICE;
    int attribute = DRIVER_ATTRIBUTE_MEMORY_TYPE, type = DRIVER_MEMORY_PAGEABLE;
    void *answer = &type;
    word address = at.memory_type == DRIVER_MEMORY_HOST ? at.host : at.device;
    if (HOOK_CALL(driver->pointer_attributes, 1, (word)&attribute, (word)&answer, address))
        return DRIVER_MEMORY_DEVICE;
    return type <= DRIVER_MEMORY_HOST ? type : DRIVER_MEMORY_DEVICE;
}

static bool blocks(const struct cuda_driver *driver, const struct copy *copy,
                   enum hook_blocking *how)
{
    int to = memory_at(driver, copy->to);
    *how = HOOK_THEN_COPIES;
    if (copy->asynchronous) {
        /* "Might be synchronous": on most systems it is, but that has to be seen first. */
        *how = HOOK_MAY_BLOCK;
        return to == DRIVER_MEMORY_PAGEABLE;
    }
    if (to != DRIVER_MEMORY_DEVICE)
        return true;
    int from = memory_at(driver, copy->from);
    if (from == DRIVER_MEMORY_PAGEABLE)
        *how = HOOK_MAY_BLOCK; /* It returns once the data is staged. */
    return from != DRIVER_MEMORY_DEVICE;
}

word cuda_copy(struct hook_thread *thread, struct hook_call *call, const word *args)
{
    const struct cuda_driver *driver = cuda_driver(call);
    struct copy copy = {0};
    enum hook_blocking how;
    if (driver && !cuda_captures && read_copy(call, args, &copy) && copy.bytes) {
        if (blocks(driver, &copy, &how))
            return cuda_wait(thread, CUDA_SYNC_STREAM, copy.stream, how, call, args);
        hook_work_add(&thread->cuda_work, call->role, copy.bytes);
    }
    return hook_pass(call, args);
}
