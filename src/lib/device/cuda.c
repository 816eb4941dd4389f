/* The CUDA back end, on the driver API and each device's primary context. */
#include "lib/device/backend.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/kept.h"
#include "base/library.h"
#include "base/text.h"
#include "lib/device/cuda_api.h"
#include "lib/device/nvrtc.h"

#include <ctype.h>
#include <stdio.h>

static struct {
    LL_CUDA_CALLS(LL_CUDA_FIELD)
    LL_CUDA_NEWER_CALLS(LL_CUDA_FIELD)
} cuda;
static struct ll_kept started;
static char driver_label[128];

static int check(int result)
{
    if (!result)
        return 0;
    int code = EIO;
    if (result == LL_CUDA_ERROR_OUT_OF_MEMORY)
        code = ENOMEM;
    else if (result == LL_CUDA_ERROR_INVALID_VALUE ||
             result == LL_CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)
        code = EINVAL;
    else if (result == LL_CUDA_ERROR_NO_DEVICE)
        code = ENODEV;
    else if (result == LL_CUDA_ERROR_NOT_FOUND)
        code = ENOENT;
    const char *text = NULL;
    cuda.error_text(result, &text);
    return ll_fail(code, "%s (CUDA error %d)", text ? text : "unknown error", result);
}

/* Makes a call in the device's context, and leaves the thread's own context as it was. */
#define IN_CONTEXT(device, call) (cuda.push((device)->context) ? -1 : leave(cuda.call))
#define CHECKED(device, call) check(IN_CONTEXT(device, call))

static int leave(int result)
{
    void *context;
    cuda.pop(&context);
    return result;
}

static void label_driver(void)
{
    int version = 0;
    cuda.version(&version);
    int compiler = ll_nvrtc_load(version);
    char module[32];
    bool known = ll_read_text("/sys/module/nvidia/version", module, sizeof module) > 0;
    snprintf(driver_label, sizeof driver_label, "%s%sCUDA %d.%d, NVRTC %d.%d",
             known ? ll_trim(module) : "", known ? ", " : "", version / 1000, version % 1000 / 10,
             compiler / 1000, compiler % 1000 / 10);
}

static void start(void)
{
#define NEEDED(field, symbol, ...) {#symbol, &cuda.field, false},
#define WANTED(field, symbol, ...) {#symbol, &cuda.field, true},
    static const struct ll_symbol symbols[] = {LL_CUDA_CALLS(NEEDED) LL_CUDA_NEWER_CALLS(WANTED)};
    int count = 0, status = ll_library_fill("libcuda.so.1", symbols, LL_COUNT(symbols));
    if (!status && !(status = check(cuda.init(0))) && !(status = check(cuda.count(&count))))
        label_driver();
    ll_keep(&started, status ? status : count);
}

static int count_devices(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return ll_kept_status(&started);
}

static uint32_t attribute(int device, int name)
{
    int value = 0;
    return cuda.attribute(&value, name, device) ? 0 : (uint32_t)value;
}

static int describe(int index, struct lull_device_info *info)
{
    int device, status;
    size_t memory;
    if ((status = check(cuda.device(&device, index))) ||
        (status = check(cuda.name(info->name, sizeof info->name, device))) ||
        (status = check(cuda.total_memory(&memory, device))))
        return status;
    cuda.pci(info->pci, sizeof info->pci, device);
    for (char *c = info->pci; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    snprintf(info->driver, sizeof info->driver, "%s", driver_label);
#define ATTRIBUTE(name) attribute(device, LL_CU_DEVICE_ATTRIBUTE_##name)
    info->api = LULL_DEVICE_CUDA;
    info->units = ATTRIBUTE(MULTIPROCESSOR_COUNT);
    info->warp = ATTRIBUTE(WARP_SIZE);
    info->max_group = ATTRIBUTE(MAX_THREADS_PER_BLOCK);
    info->clock_khz = ATTRIBUTE(CLOCK_RATE);
    info->nvidia_arch =
        ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR) * 10 + ATTRIBUTE(COMPUTE_CAPABILITY_MINOR);
    info->memory_bytes = info->max_buffer_bytes = memory;
    info->shared_bytes = ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK);
    info->cache_bytes = ATTRIBUTE(L2_CACHE_SIZE);
    /* Two transfers a clock; the clock is in kHz, and the width in bits. */
    info->memory_bytes_per_s =
        UINT64_C(2000) * ATTRIBUTE(MEMORY_CLOCK_RATE) * ATTRIBUTE(GLOBAL_MEMORY_BUS_WIDTH) / 8;
    return 0;
}

static int open_device(int index, struct lull_device *device)
{
    int number = 0, status = check(cuda.device(&number, index));
    device->handle = (void *)(intptr_t)number;
    return status ? status : check(cuda.retain(&device->context, number));
}

static void close_device(struct lull_device *device)
{
    cuda.release((int)(intptr_t)device->handle);
}

static int free_bytes(struct lull_device *device, uint64_t *bytes)
{
    size_t unused = 0, total;
    int status = CHECKED(device, free_memory(&unused, &total));
    *bytes = unused;
    return status;
}

static int buffer_create(struct lull_buffer *buffer)
{
    return CHECKED(buffer->device, allocate(&buffer->handle, buffer->bytes));
}

static void buffer_destroy(struct lull_buffer *buffer)
{
    IN_CONTEXT(buffer->device, deallocate(buffer->handle));
}

static int pinned_create(struct lull_device *device, struct ll_pinned *pinned)
{
    int status = CHECKED(device, pin(&pinned->handle, pinned->bytes));
    pinned->memory = pinned->handle;
    return status;
}

static void pinned_destroy(struct lull_device *device, struct ll_pinned *pinned)
{
    IN_CONTEXT(device, unpin(pinned->handle));
}

static int stream_create(struct lull_stream *stream)
{
    return CHECKED(stream->device, stream_create(&stream->handle, LL_CU_STREAM_NON_BLOCKING));
}

static void stream_destroy(struct lull_stream *stream)
{
    IN_CONTEXT(stream->device, stream_destroy(stream->handle));
}

static void *address(const struct lull_buffer *buffer, uint64_t offset)
{
    return (char *)buffer->handle + offset;
}

static int write_buffer(struct lull_stream *stream, const struct lull_buffer *buffer,
                        uint64_t offset, const void *from, size_t bytes)
{
    return CHECKED(stream->device, write(address(buffer, offset), from, bytes, stream->handle));
}

static int read_buffer(struct lull_stream *stream, const struct lull_buffer *buffer,
                       uint64_t offset, void *to, size_t bytes)
{
    return CHECKED(stream->device, read(to, address(buffer, offset), bytes, stream->handle));
}

static int fill_buffer(struct lull_stream *stream, const struct lull_buffer *buffer,
                       uint64_t offset, uint8_t value, uint64_t bytes)
{
    return CHECKED(stream->device, fill(address(buffer, offset), value, bytes, stream->handle));
}

static int launch_kernel(struct lull_stream *stream, const struct lull_kernel *kernel,
                         const struct lull_launch *launch)
{
    void *values[LULL_MAX_ARGUMENTS] = {0};
    for (size_t i = 0; i < launch->argument_count; i++) {
        const struct lull_argument *argument = &launch->arguments[i];
        values[i] = argument->buffer ? (void *)&argument->buffer->handle : (void *)argument->value;
    }
    /* Past the usual limit, a kernel has to ask. If it may not, the launch fails. */
    if (launch->shared_bytes + kernel->info.shared_bytes > stream->device->info.shared_bytes)
        IN_CONTEXT(stream->device,
                   function_set(kernel->handle, LL_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                (int)launch->shared_bytes));
    const uint64_t *items = launch->items;
    const uint32_t *group = launch->group;
    return CHECKED(stream->device, launch(kernel->handle, items[0] / group[0], items[1] / group[1],
                                          items[2] / group[2], group[0], group[1], group[2],
                                          launch->shared_bytes, stream->handle, values, NULL));
}

static int poll_result(int result)
{
    if (result == LL_CUDA_ERROR_NOT_READY)
        return 0;
    return result ? check(result) : 1;
}

static int stream_poll(struct lull_stream *stream)
{
    return poll_result(IN_CONTEXT(stream->device, stream_query(stream->handle)));
}

static int event_record(struct lull_event *event, struct lull_stream *stream)
{
    int status = event->handle ? 0 : CHECKED(event->device, event_create(&event->handle, 0));
    return status ? status : CHECKED(event->device, event_record(event->handle, stream->handle));
}

static void event_destroy(struct lull_event *event)
{
    IN_CONTEXT(event->device, event_destroy(event->handle));
}

static int event_poll(struct lull_event *event)
{
    return poll_result(IN_CONTEXT(event->device, event_query(event->handle)));
}

static int event_elapsed(const struct lull_event *start, const struct lull_event *end, int64_t *ns)
{
    float ms = 0;
    int status = CHECKED(end->device, event_elapsed(&ms, start->handle, end->handle));
    *ns = (int64_t)((double)ms * LL_MS);
    return status;
}

static int load(struct lull_program *program, const struct ll_binary *binary)
{
    return CHECKED(program->device, load(&program->handle, binary->code));
}

static int compile(struct lull_program *program, const struct ll_compilation *compilation,
                   struct ll_binary *binary)
{
    int status = ll_nvrtc_compile((int)program->device->info.nvidia_arch, compilation, binary);
    return status ? status : load(program, binary);
}

static void unload(struct lull_program *program)
{
    IN_CONTEXT(program->device, unload(program->handle));
}

static int find_variable(struct lull_program *program, const char *name, struct lull_buffer *buffer)
{
    size_t bytes = 0;
    int status = CHECKED(program->device, variable(&buffer->handle, &bytes, program->handle, name));
    buffer->bytes = bytes;
    return status;
}

static uint32_t kernel_attribute(const struct lull_kernel *kernel, int name)
{
    int value = 0;
    IN_CONTEXT(kernel->device, function_get(&value, name, kernel->handle));
    return (uint32_t)value;
}

static uint32_t measure_arguments(struct lull_kernel *kernel)
{
    if (!cuda.parameter)
        return UINT32_MAX;
    uint32_t count = 0;
    for (size_t offset, bytes;
         !IN_CONTEXT(kernel->device, parameter(kernel->handle, count, &offset, &bytes)); count++)
        if (count < LULL_MAX_ARGUMENTS)
            kernel->argument_bytes[count] = (uint32_t)bytes;
    return count;
}

static int kernel_create(struct lull_program *program, const char *symbol,
                         struct lull_kernel *kernel)
{
    int status = CHECKED(program->device, function(&kernel->handle, program->handle, symbol));
    if (status)
        return status;
    kernel->info.max_group = kernel_attribute(kernel, LL_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    kernel->info.registers = kernel_attribute(kernel, LL_CU_FUNC_ATTRIBUTE_NUM_REGS);
    kernel->info.shared_bytes = kernel_attribute(kernel, LL_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    kernel->info.private_bytes = kernel_attribute(kernel, LL_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    kernel->argument_count = measure_arguments(kernel);
    return 0;
}

const struct ll_backend ll_cuda_backend = {
    .name = "cuda",
    .count = count_devices,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .free_bytes = free_bytes,
    .buffer_create = buffer_create,
    .buffer_destroy = buffer_destroy,
    .pinned_create = pinned_create,
    .pinned_destroy = pinned_destroy,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .write = write_buffer,
    .read = read_buffer,
    .fill = fill_buffer,
    .launch = launch_kernel,
    .stream_poll = stream_poll,
    .event_record = event_record,
    .event_destroy = event_destroy,
    .event_poll = event_poll,
    .event_elapsed = event_elapsed,
    .compile = compile,
    .load = load,
    .unload = unload,
    .variable = find_variable,
    .kernel_create = kernel_create,
};
