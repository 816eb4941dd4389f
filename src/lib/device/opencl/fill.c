/* Filling the far parts of a buffer. NVIDIA's clEnqueueFillBuffer counts in 32 bits: from 2^31
 * patterns on, as a length or as an offset, it hangs, does nothing or faults. */
#include "lib/device/opencl/opencl.h"

enum { CHUNK_BYTES = 16, MOST_ITEMS = 1 << 22, GROUP = 256 };

static const char text[] =
    "kernel void fill(global uchar *bytes, ulong first, ulong end, uchar value) {\n"
    "    ulong step = get_global_size(0) * 16;\n"
    "    for (ulong at = (first / 16 + get_global_id(0)) * 16; at < end; at += step)\n"
    "        if (at >= first && at + 16 <= end)\n"
    "            *(global uint4 *)(bytes + at) = value * 0x01010101u;\n"
    "        else\n"
    "            for (ulong i = max(at, first); i < min(at + 16, end); i++)\n"
    "                bytes[i] = value;\n"
    "}\n";

static int launch_fill(struct lull_stream *stream, const struct lull_buffer *buffer, uint64_t first,
                       uint64_t end, uint8_t value)
{
    struct lull_device *device = stream->device;
    struct lull_source source = {sizeof source, "fill", text, LULL_NATIVE, NULL, NULL, NULL};
    struct lull_kernel *kernel;
    int status = device->filler ? 0 : lull_program_build(device, &source, &device->filler);
    if (status || (status = lull_program_kernel(device->filler, "fill", &kernel)))
        return status;
    const struct lull_argument arguments[] = {{.buffer = buffer},
                                              {.value = &first, .bytes = sizeof first},
                                              {.value = &end, .bytes = sizeof end},
                                              {.value = &value, .bytes = sizeof value}};
    uint64_t chunks = (end - first) / CHUNK_BYTES + 1;
    struct lull_launch launch = {
        .size = sizeof launch,
        .items = {chunks < MOST_ITEMS ? chunks : MOST_ITEMS},
        .group = {kernel->info.max_group < GROUP ? kernel->info.max_group : GROUP},
        .arguments = arguments,
        .argument_count = sizeof arguments / sizeof *arguments};
    return lull_launch(stream, kernel, &launch);
}

int ll_opencl_fill_far(struct lull_stream *stream, const struct lull_buffer *buffer,
                       uint64_t offset, uint8_t value, uint64_t bytes)
{
    pthread_mutex_lock(&stream->device->lock);
    int status = launch_fill(stream, buffer, offset, offset + bytes, value);
    pthread_mutex_unlock(&stream->device->lock);
    return status;
}
