/* Lull's device layer: one interface over CUDA and OpenCL, both loaded at run time.
 *
 * A device may be used from any thread; each stream, event, program and kernel from one at a time.
 * Destroy what was made on a device before closing it, and only once no submitted work uses it.
 * Closing and every destroy function accept NULL. Drivers do not survive a fork: a child may use
 * this layer only if its parent had not.
 *
 * Errors: -ENOMEM when the device is out of memory, also at a launch or a wait; -EINVAL when a
 * request breaks a limit, after which the device is still usable; -ENOEXEC when a source does not
 * compile; -ENODEV when there is no such device; -EIO for the rest. */
#ifndef LULL_DEVICE_H
#define LULL_DEVICE_H

#include <lull/lull.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct lull_device;
struct lull_buffer;
struct lull_stream;
struct lull_event;
struct lull_program;
struct lull_kernel;

enum lull_device_api { LULL_DEVICE_CUDA = 1, LULL_DEVICE_OPENCL = 2 };

/* Zero or an empty string means that the driver does not say. */
struct lull_device_info {
    size_t size;      /* set to sizeof(struct lull_device_info) before the call */
    char id[24];      /* for lull_device_open(): "cuda:0", "opencl:1" */
    char name[128];   /* the model */
    char driver[128]; /* the versions of the driver and its compiler */
    char pci[16];     /* "0000:3b:00.0"; equal for one card under two APIs */
    uint32_t api;     /* an enum lull_device_api */
    uint32_t is_cpu;  /* it computes on the host's own cores and memory */
    uint32_t units;   /* multiprocessors, compute units or cores */
    uint32_t warp;    /* items that run in step */
    uint32_t max_group;
    uint32_t clock_khz;
    uint32_t nvidia_arch; /* 90 for compute capability 9.0, under either API */
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;
    uint64_t shared_bytes; /* that one group may declare */
    uint64_t cache_bytes;
    uint64_t memory_bytes_per_s; /* the memory bus's limit */
};

/* Describes the machine's device number `index`, CUDA's first. Returns -ENODEV past the last. */
LULL_API int lull_device_list(size_t index, struct lull_device_info *info);

/* Opens "cuda:N" or "opencl:N"; without ":N", the first. NULL opens the first GPU of either API,
 * or else the first device. OpenCL numbers GPUs before other devices, across platforms. */
LULL_API int lull_device_open(const char *id, struct lull_device **device);
LULL_API void lull_device_close(struct lull_device *device);
LULL_API int lull_device_describe(const struct lull_device *device, struct lull_device_info *info);

/* Memory that no process uses now. Where the driver cannot say: the whole, less this device's
 * buffers. A `device` of NULL means the host, within this process's cgroup. */
LULL_API int lull_device_free_bytes(struct lull_device *device, uint64_t *bytes);

/* Device memory, not cleared. Some drivers find it only at the first launch that uses it. */
LULL_API int lull_buffer_create(struct lull_device *device, uint64_t bytes,
                                struct lull_buffer **buffer);
LULL_API void lull_buffer_destroy(struct lull_buffer *buffer);

/* Host memory that transfers reach at full speed and without blocking. Closing the device frees
 * what is left of it. */
LULL_API int lull_pinned_create(struct lull_device *device, size_t bytes, void **memory);
LULL_API void lull_pinned_destroy(struct lull_device *device, void *memory);

/* Work on a stream runs in order. */
LULL_API int lull_stream_create(struct lull_device *device, struct lull_stream **stream);
LULL_API void lull_stream_destroy(struct lull_stream *stream);

/* Waits, through the wait engine, for all that was submitted. A `timeout_ns` of 0 means none.
 * After -ETIMEDOUT the work goes on, and may be waited for again. */
LULL_API int lull_stream_wait(struct lull_stream *stream, int64_t timeout_ns);

/* The host's memory belongs to the transfer until the stream has been waited for. If it is not
 * pinned, the call may itself wait for the stream. */
LULL_API int lull_buffer_write(struct lull_stream *stream, struct lull_buffer *buffer,
                               uint64_t offset, const void *from, size_t bytes);
LULL_API int lull_buffer_read(struct lull_stream *stream, const struct lull_buffer *buffer,
                              uint64_t offset, void *to, size_t bytes);
LULL_API int lull_buffer_fill(struct lull_stream *stream, struct lull_buffer *buffer,
                              uint64_t offset, uint8_t value, uint64_t bytes);

/* An event marks a place in a stream, and may be recorded again. The wait is as for a stream,
 * and gives -EINVAL for an event that was never recorded. */
LULL_API int lull_event_create(struct lull_device *device, struct lull_event **event);
LULL_API void lull_event_destroy(struct lull_event *event);
LULL_API int lull_event_record(struct lull_event *event, struct lull_stream *stream);
LULL_API int lull_event_wait(struct lull_event *event, int64_t timeout_ns);

/* Waits for both events, and gives the time between them on the device's clock. */
LULL_API int lull_event_elapsed(struct lull_event *start, struct lull_event *end, int64_t *ns);

enum lull_language {
    LULL_PORTABLE, /* C with the macros of docs/library.md, which compiles for both APIs */
    LULL_NATIVE,   /* CUDA C++ or OpenCL C, as the device takes it */
};

struct lull_source {
    size_t size;                /* sizeof(struct lull_source) */
    const char *name;           /* for messages; may be NULL */
    const char *text;           /* the source itself */
    uint32_t language;          /* an enum lull_language */
    const char *const *defines; /* "NAME" or "NAME=VALUE", ended by NULL; may be NULL */
    const char *const *options; /* for this API's compiler, ended by NULL; may be NULL */
    const char *entry;          /* a native CUDA kernel that is not extern "C"; may be NULL */
};

/* Compiles a source, or takes it from the cache on disk. */
LULL_API int lull_program_build(struct lull_device *device, const struct lull_source *source,
                                struct lull_program **program);
LULL_API void lull_program_destroy(struct lull_program *program);

/* All that the compiler said in this thread's last build. Valid until its next. */
LULL_API const char *lull_compiler_log(void);

/* The kernel belongs to the program, and goes with it. Returns -ENOENT for an unknown name. */
LULL_API int lull_program_kernel(struct lull_program *program, const char *name,
                                 struct lull_kernel **kernel);

/* Writes a native CUDA program's __constant__ or __device__ variable, as lull_buffer_write() does
 * a buffer. Returns -ENOENT for an unknown name, and -ENOTSUP on OpenCL, which has none. */
LULL_API int lull_program_write(struct lull_stream *stream, struct lull_program *program,
                                const char *name, const void *from, size_t bytes);

struct lull_kernel_info {
    size_t size;        /* set to sizeof(struct lull_kernel_info) before the call */
    uint64_t identity;  /* a hash of the kernel's name, source and options */
    uint32_t max_group; /* the largest group in which this kernel can run */
    uint32_t registers; /* of one item; 0 if the driver does not say */
    uint64_t shared_bytes;
    uint64_t private_bytes; /* of one item, outside registers */
};
LULL_API int lull_kernel_describe(const struct lull_kernel *kernel, struct lull_kernel_info *info);

/* A buffer; or else a value, which is copied at the launch; or, with neither, that many bytes for
 * a native OpenCL kernel's __local parameter. */
struct lull_argument {
    const struct lull_buffer *buffer;
    const void *value;
    size_t bytes;
};

enum { LULL_MAX_ARGUMENTS = 64 };

struct lull_launch {
    size_t size;       /* sizeof(struct lull_launch) */
    uint64_t items[3]; /* rounded up to whole groups; 0 in the second or third means 1 */
    uint32_t group[3]; /* 0 in the second or third means 1 */
    const struct lull_argument *arguments;
    size_t argument_count;
    uint32_t shared_bytes; /* CUDA's dynamic shared memory */
    uint64_t work;         /* tells apart launches of one shape that differ in length; may be 0 */
    uint64_t amount; /* or: a number to which the length is proportional, whatever the items */
};

/* Starts a kernel and returns. The kernel must itself skip the items that pad its last group. */
LULL_API int lull_launch(struct lull_stream *stream, struct lull_kernel *kernel,
                         const struct lull_launch *launch);

#ifdef __cplusplus
}
#endif

#endif
