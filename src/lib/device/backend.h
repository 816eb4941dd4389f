/* What the device layer asks of an API, and the objects that both sides share. The layer checks
 * every request first, so a back end only translates. */
#ifndef LULL_LIB_DEVICE_BACKEND_H
#define LULL_LIB_DEVICE_BACKEND_H

#include <lull/device.h>
#include <pthread.h>
#include <stdbool.h>

struct ll_pinned {
    struct ll_pinned *next;
    char *memory;
    size_t bytes;
    void *handle;
};

struct lull_device {
    const struct ll_backend *backend;
    struct lull_device_info info;
    void *handle, *context;
    struct lull_program *filler; /* OpenCL's, once it is needed */
    void *queue;                 /* for OpenCL's own errands */
    _Atomic uint64_t buffer_bytes;
    pthread_mutex_t lock; /* over `pinned` and `filler` */
    struct ll_pinned *pinned;
};

struct lull_buffer {
    struct lull_device *device;
    uint64_t bytes;
    void *handle;
};

/* A stretch of submitted work, from which the wait for it is predicted. */
struct ll_submitted {
    uint64_t key, amount;
    int64_t started;
};

struct lull_stream {
    struct lull_device *device;
    void *handle;
    void *marker; /* what OpenCL polls */
    struct ll_submitted since_wait;
    struct ll_submitted since_event; /* a pipeline waits for events, and never for its stream */
};

struct lull_event {
    struct lull_device *device;
    void *handle;
    bool recorded;
    struct ll_submitted submitted;
};

struct lull_kernel {
    struct lull_kernel *next;
    struct lull_device *device;
    void *handle;
    struct lull_kernel_info info;
    uint32_t argument_count;                     /* UINT32_MAX if the driver does not say */
    uint32_t argument_bytes[LULL_MAX_ARGUMENTS]; /* 0 where it does not say */
    char name[];
};

/* A compiled program, as the cache keeps it. Both parts are the holder's to free. */
struct ll_binary {
    char *code;
    size_t size;
    char *symbol; /* the compiler's name for lull_source.entry, or NULL */
};

/* In the text, this ends what Lull put before the caller's source. */
#define LL_SOURCE_MARK "#line 1\n"

struct ll_compilation {
    const char *name, *text, *entry;
    const char *const *options;
    int option_count;
    char **log; /* set to memory from malloc */
};

struct lull_program {
    struct lull_device *device;
    void *handle;
    uint64_t identity;
    char *entry, *symbol;
    struct lull_kernel *kernels;
};

/* The polls return 1 when done, 0 when not, or a negative errno. */
struct ll_backend {
    const char *name;
    int (*count)(void); /* or why there can be none */
    int (*describe)(int index, struct lull_device_info *info);
    int (*open)(int index, struct lull_device *device);
    void (*close)(struct lull_device *device);
    int (*free_bytes)(struct lull_device *device, uint64_t *bytes);

    int (*buffer_create)(struct lull_buffer *buffer);
    void (*buffer_destroy)(struct lull_buffer *buffer);
    int (*pinned_create)(struct lull_device *device, struct ll_pinned *pinned);
    void (*pinned_destroy)(struct lull_device *device, struct ll_pinned *pinned);

    int (*stream_create)(struct lull_stream *stream);
    void (*stream_destroy)(struct lull_stream *stream);
    int (*write)(struct lull_stream *stream, const struct lull_buffer *buffer, uint64_t offset,
                 const void *from, size_t bytes);
    int (*read)(struct lull_stream *stream, const struct lull_buffer *buffer, uint64_t offset,
                void *to, size_t bytes);
    int (*fill)(struct lull_stream *stream, const struct lull_buffer *buffer, uint64_t offset,
                uint8_t value, uint64_t bytes);
    /* `items` and `group` have no zeros, and the items fill their groups. */
    int (*launch)(struct lull_stream *stream, const struct lull_kernel *kernel,
                  const struct lull_launch *launch);
    int (*stream_poll)(struct lull_stream *stream);

    int (*event_record)(struct lull_event *event, struct lull_stream *stream);
    void (*event_destroy)(struct lull_event *event);
    int (*event_poll)(struct lull_event *event);
    int (*event_elapsed)(const struct lull_event *start, const struct lull_event *end, int64_t *ns);

    /* The runtime's own waits, for devices that compute on the host's cores. May be NULL. */
    int (*stream_block)(struct lull_stream *stream);
    int (*event_block)(struct lull_event *event);

    /* Builds the program, and leaves `binary` empty if it is not worth keeping. */
    int (*compile)(struct lull_program *program, const struct ll_compilation *compilation,
                   struct ll_binary *binary);
    int (*load)(struct lull_program *program, const struct ll_binary *binary);
    void (*unload)(struct lull_program *program);
    /* Fills in the address and size of a variable. May be NULL. */
    int (*variable)(struct lull_program *program, const char *name, struct lull_buffer *buffer);
    int (*kernel_create)(struct lull_program *program, const char *symbol,
                         struct lull_kernel *kernel);
    void (*kernel_destroy)(struct lull_kernel *kernel); /* may be NULL */
};

extern const struct ll_backend ll_cuda_backend, ll_opencl_backend;

bool ll_device_is_pinned(struct lull_device *device, const void *memory, size_t bytes);

#endif
