/* Squares numbers on a CUDA or OpenCL device, from one source. Usage: example-device [cuda:0] */
#include <lull/device.h>
#include <stdio.h>
#include <stdlib.h>

static const char text[] = "LULL_KERNEL void square(LULL_GLOBAL uint32_t *out, uint64_t count) {\n"
                           "    uint64_t i = lull_item(0);\n"
                           "    if (i < count) out[i] = i * i;\n"
                           "}\n";

static void check(int status)
{
    if (status) {
        fprintf(stderr, "%s\n%s", lull_error(), lull_compiler_log());
        exit(1);
    }
}

int main(int argc, char **argv)
{
    uint32_t squares[1000];
    const uint64_t count = sizeof squares / sizeof *squares;
    struct lull_device *device;
    struct lull_program *program;
    struct lull_kernel *kernel;
    struct lull_stream *stream;
    struct lull_buffer *buffer;
    struct lull_source source = {.size = sizeof source, .name = "square", .text = text};
    check(lull_device_open(argc > 1 ? argv[1] : NULL, &device));
    check(lull_program_build(device, &source, &program));
    check(lull_program_kernel(program, "square", &kernel));
    check(lull_stream_create(device, &stream));
    check(lull_buffer_create(device, sizeof squares, &buffer));

    struct lull_argument arguments[] = {{.buffer = buffer},
                                        {.value = &count, .bytes = sizeof count}};
    struct lull_launch launch = {.size = sizeof launch,
                                 .items = {count},
                                 .group = {64},
                                 .arguments = arguments,
                                 .argument_count = 2};
    check(lull_launch(stream, kernel, &launch));
    check(lull_buffer_read(stream, buffer, 0, squares, sizeof squares));
    check(lull_stream_wait(stream, 0));
    printf("999 squared is %u\n", squares[999]);

    lull_buffer_destroy(buffer);
    lull_stream_destroy(stream);
    lull_program_destroy(program);
    lull_device_close(device);
    return 0;
}
