/* The device layer, on every device of this machine. */
#include "unit.h"

#include <errno.h>
#include <lull/device.h>
#include <lull/wait.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define assert_ok(call)                              \
    do {                                             \
        if (call)                                    \
            fail_msg("%s: %s", #call, lull_error()); \
    } while (0)

static const char source[] =
    "LULL_TABLE uint32_t steps[2] = {STEP, 5};\n"
    "LULL_FUNCTION uint32_t mix(uint32_t x) {\n"
    "    return lull_rotate_left(x, 7) + lull_multiply_high(x, 0x80000000u) + steps[x & 1]; }\n"
    "LULL_KERNEL void LULL_BOUNDS(256, 1) map(LULL_GLOBAL uint32_t *LULL_RESTRICT data, uint64_t "
    "n) {\n"
    "    if (lull_item(0) < n) data[lull_item(0)] = mix(data[lull_item(0)]); }\n"
    "LULL_KERNEL void sum(LULL_GLOBAL uint32_t *total) {\n"
    "    LULL_SHARED uint32_t parts[8];\n"
    "    uint32_t at = lull_item_in_group(1) * lull_group_size(0) + lull_item_in_group(0);\n"
    "    parts[at] = at + lull_group(1) + lull_group_count(0);\n"
    "    lull_barrier();\n"
    "    lull_atomic_add(total, parts[7 - at]); }\n"
    "LULL_KERNEL void churn(LULL_GLOBAL uint32_t *sink, uint64_t rounds) {\n"
    "    uint32_t x = *sink; while (rounds--) x = x * x + 7; *sink = x; }\n";

enum { ITEMS = 1001 };

static struct lull_device_info info;
static struct lull_device *device;
static struct lull_stream *stream;
static struct lull_buffer *buffer;
static struct lull_program *program;

static int open_all(void **state __attribute__((unused)))
{
    const char *defines[] = {"STEP=(1 + 2)", NULL};
    struct lull_source text = {.size = sizeof text, .text = source, .defines = defines};
    assert_ok(lull_device_open(info.id, &device));
    assert_ok(lull_stream_create(device, &stream));
    assert_ok(lull_buffer_create(device, (ITEMS + 1) * sizeof(uint32_t), &buffer));
    assert_ok(lull_program_build(device, &text, &program));
    return 0;
}

static int close_all(void **state __attribute__((unused)))
{
    lull_program_destroy(program);
    lull_buffer_destroy(buffer);
    lull_stream_destroy(stream);
    lull_device_close(device);
    return 0;
}

static int launch(const char *name, uint64_t items, uint32_t group, uint64_t value, size_t count)
{
    struct lull_kernel *kernel;
    assert_ok(lull_program_kernel(program, name, &kernel));
    struct lull_argument arguments[] = {{.buffer = buffer}, {NULL, &value, sizeof value}};
    struct lull_launch shape = {sizeof shape, {items}, {group}, arguments, count, 0, value};
    return lull_launch(stream, kernel, &shape);
}

static void map_and_check(uint32_t *data)
{
    for (uint32_t i = 0; i <= ITEMS; i++)
        data[i] = i * 2654435761U;
    assert_ok(lull_buffer_write(stream, buffer, 0, data, (ITEMS + 1) * sizeof *data));
    assert_ok(launch("map", ITEMS, 64, ITEMS, 2));
    assert_ok(lull_buffer_read(stream, buffer, 0, data, (ITEMS + 1) * sizeof *data));
    assert_ok(lull_stream_wait(stream, 0));
    for (uint32_t i = 0; i <= ITEMS; i++) {
        uint32_t x = i * 2654435761U;
        assert_int_equal(data[i], i == ITEMS ? x : (x << 7 | x >> 25) + x / 2 + (x & 1 ? 5 : 3));
    }
}

TEST(one_source_computes_through_plain_and_pinned_memory)
{
    uint32_t plain[ITEMS + 1];
    map_and_check(plain);
    void *pinned;
    assert_ok(lull_pinned_create(device, sizeof plain, &pinned));
    map_and_check(pinned);
    lull_pinned_destroy(device, pinned);
}

TEST(groups_share_memory_on_two_axes)
{
    struct lull_kernel *kernel;
    struct lull_argument argument = {.buffer = buffer};
    struct lull_launch shape = {sizeof shape, {12, 3}, {4, 2}, &argument, 1};
    uint8_t bytes[8];
    assert_ok(lull_program_kernel(program, "sum", &kernel));
    assert_ok(lull_buffer_fill(stream, buffer, 0, 0, 8));
    assert_ok(lull_buffer_fill(stream, buffer, 5, 9, 2));
    assert_ok(lull_launch(stream, kernel, &shape));
    assert_ok(lull_buffer_read(stream, buffer, 0, bytes, sizeof bytes));
    assert_ok(lull_stream_wait(stream, 0));
    assert_int_equal(bytes[0] + 256 * bytes[1], 6 * (28 + 8 * 3) + 3 * 8);
    assert_memory_equal(bytes + 4, "\0\x09\x09\0", 4);
}

TEST(events_time_a_kernel_and_a_wait_can_time_out)
{
    struct lull_event *start, *end;
    int64_t ns;
    assert_ok(lull_event_create(device, &start));
    assert_ok(lull_event_create(device, &end));
    assert_int_equal(lull_event_wait(end, 0), -EINVAL);
    assert_ok(launch("churn", 1, 1, 1, 2));
    int64_t before = lull_now();
    assert_ok(lull_event_record(start, stream));
    assert_ok(launch("churn", 1, 1, 100000000, 2));
    assert_ok(lull_event_record(end, stream));
    assert_int_equal(lull_stream_wait(stream, 1000), -ETIMEDOUT);
    assert_int_equal(lull_event_wait(end, 1000), -ETIMEDOUT);
    struct lull_wait_stats earlier = {sizeof earlier}, later = {sizeof later};
    lull_wait_stats(&earlier);
    assert_ok(lull_stream_wait(stream, INT64_C(60000000000)));
    lull_wait_stats(&later);
    assert_int_equal(later.waits, earlier.waits + 1);
    assert_ok(lull_event_elapsed(start, end, &ns));
    assert_between(ns, 1e7, 1.01 * (double)(lull_now() - before));
    lull_event_destroy(start);
    lull_event_destroy(end);
}

TEST(bad_requests_are_refused_and_leave_the_device_usable)
{
    struct lull_kernel *kernel;
    struct lull_buffer *huge;
    uint32_t data[ITEMS + 1];
    assert_int_equal(lull_program_kernel(program, "nothing", &kernel), -ENOENT);
    assert_mentions(lull_error(), "nothing");
    assert_int_equal(launch("map", ITEMS, info.max_group + 1, ITEMS, 2), -EINVAL);
    assert_mentions(lull_error(), "at most");
    assert_int_equal(launch("map", 0, 1, 0, 2), -EINVAL);
    assert_int_equal(launch("map", UINT64_MAX, 1, 0, 2), -EINVAL);
    assert_int_equal(launch("map", ITEMS, 1, 0, 1), -EINVAL);
    assert_mentions(lull_error(), "takes 2 arguments");
    assert_int_equal(lull_buffer_read(stream, buffer, 4, data, sizeof data), -EINVAL);
    assert_int_equal(lull_buffer_fill(stream, buffer, UINT64_MAX, 0, 2), -EINVAL);
    assert_int_equal(lull_buffer_create(device, info.max_buffer_bytes + 1, &huge), -ENOMEM);
    map_and_check(data);
}

TEST(a_compile_error_comes_with_its_line_and_the_log)
{
    struct lull_source text = {sizeof text, "mine.cl", "\nLULL_KERNEL void f() { no_such = 1; }"};
    struct lull_program *broken;
    assert_int_equal(lull_program_build(device, &text, &broken), -ENOEXEC);
    assert_null(broken);
    assert_mentions(lull_error(), "mine.cl does not compile");
    assert_mentions(lull_error(), "no_such");
    assert_mentions(lull_compiler_log(), info.api == LULL_DEVICE_CUDA ? "(2)" : ":2:");
}

TEST(a_native_kernel_is_found_by_its_plain_name_also_from_the_cache)
{
    struct lull_source text = {.size = sizeof text, .language = LULL_NATIVE, .entry = "f"};
    text.text = info.api == LULL_DEVICE_CUDA ? "__global__ void f(int *p) { *p = 1; }"
                                             : "kernel void f(global int *p) { *p = 1; }";
    struct lull_kernel_info facts[2] = {{sizeof facts[0]}, {sizeof facts[1]}};
    for (int i = 0; i < 2; i++) {
        struct lull_program *native;
        struct lull_kernel *kernel;
        assert_ok(lull_program_build(device, &text, &native));
        assert_ok(lull_program_kernel(native, "f", &kernel));
        assert_ok(lull_kernel_describe(kernel, &facts[i]));
        lull_program_destroy(native);
    }
    assert_int_equal(facts[0].identity, facts[1].identity);
    assert_between(facts[1].max_group, 1, info.max_group);
}

TEST(native_kernels_take_constants_on_cuda_and_local_memory_on_opencl)
{
    bool cuda = info.api == LULL_DEVICE_CUDA;
    struct lull_source text = {.size = sizeof text, .language = LULL_NATIVE, .entry = "f"};
    text.text = cuda ? "__constant__ int c; __global__ void f(int *p) { *p = c; }"
                     : "kernel void f(global int *p, local int *l) { l[1] = 42; *p = l[1]; }";
    struct lull_program *native;
    struct lull_kernel *kernel;
    int answer = 42, got = 0;
    struct lull_argument arguments[] = {{.buffer = buffer}, {.bytes = 8}};
    struct lull_launch shape = {sizeof shape, {1}, {1}, arguments, cuda ? 1 : 2};
    assert_ok(lull_program_build(device, &text, &native));
    assert_ok(lull_program_kernel(native, "f", &kernel));
    assert_int_equal(lull_program_write(stream, native, "c", &answer, 4), cuda ? 0 : -ENOTSUP);
    assert_ok(lull_launch(stream, kernel, &shape));
    assert_ok(lull_buffer_read(stream, buffer, 0, &got, sizeof got));
    assert_ok(lull_stream_wait(stream, 0));
    assert_int_equal(got, answer);
    lull_program_destroy(native);
}

TEST(free_memory_falls_with_a_buffer)
{
    const uint64_t bytes = 256 << 20;
    uint64_t with;
    struct lull_buffer *large;
    assert_ok(lull_buffer_create(device, bytes, &large));
    assert_ok(lull_device_free_bytes(device, &with));
    lull_buffer_destroy(large);
    assert_between(with, 1, info.memory_bytes - bytes);
}

static uint8_t byte_at(const struct lull_buffer *from, uint64_t offset)
{
    uint8_t byte = 0;
    assert_ok(lull_buffer_read(stream, from, offset, &byte, 1));
    assert_ok(lull_stream_wait(stream, 0));
    return byte;
}

TEST(a_fill_reaches_past_32_bits)
{
    const uint64_t bytes = (UINT64_C(1) << (info.is_cpu ? 31 : 33)) + 100;
    const uint64_t first = info.is_cpu ? bytes - 1000 : 0; /* spares the host's memory */
    if (info.max_buffer_bytes < bytes)
        skip();
    struct lull_buffer *large;
    assert_ok(lull_buffer_create(device, bytes, &large));
    assert_ok(lull_buffer_fill(stream, large, first, 7, bytes - first));
    assert_ok(lull_buffer_fill(stream, large, bytes - 63, 9, 61));
    for (uint64_t at = first; at < bytes; at += 1 << 29)
        assert_int_equal(byte_at(large, at), 7);
    for (uint64_t back = 1; back <= 70; back++)
        assert_int_equal(byte_at(large, bytes - back), back > 2 && back <= 63 ? 9 : 7);
    lull_buffer_destroy(large);
}

static void *map_elsewhere(void *data)
{
    map_and_check(data);
    return NULL;
}

TEST(another_thread_can_use_the_device)
{
    uint32_t data[ITEMS + 1];
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, map_elsewhere, data), 0);
    pthread_join(thread, NULL);
}

TEST(names_and_struct_sizes_are_checked)
{
    struct lull_device *none;
    assert_int_equal(lull_device_open("cuda:x", &none), -EINVAL);
    assert_int_equal(lull_device_open("metal", &none), -EINVAL);
    assert_int_equal(lull_device_open("OpenCL:999", &none), -ENODEV);
    struct lull_device_info older = {.size = offsetof(struct lull_device_info, name), .units = 77};
    assert_ok(lull_device_describe(device, &older));
    assert_string_equal(older.id, info.id);
    assert_int_equal(older.units, 77);
    older.size = 0;
    assert_int_equal(lull_device_describe(device, &older), -EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_source_computes_through_plain_and_pinned_memory),
        cmocka_unit_test(groups_share_memory_on_two_axes),
        cmocka_unit_test(events_time_a_kernel_and_a_wait_can_time_out),
        cmocka_unit_test(bad_requests_are_refused_and_leave_the_device_usable),
        cmocka_unit_test(a_compile_error_comes_with_its_line_and_the_log),
        cmocka_unit_test(a_native_kernel_is_found_by_its_plain_name_also_from_the_cache),
        cmocka_unit_test(native_kernels_take_constants_on_cuda_and_local_memory_on_opencl),
        cmocka_unit_test(free_memory_falls_with_a_buffer),
        cmocka_unit_test(a_fill_reaches_past_32_bits),
        cmocka_unit_test(another_thread_can_use_the_device),
        cmocka_unit_test(names_and_struct_sizes_are_checked),
    };
    int failed = 0;
    size_t index = 0;
    for (info.size = sizeof info; !lull_device_list(index, &info); index++) {
        printf("%s: %s; %s; slot %s; %.0f GB/s\n", info.id, info.name, info.driver, info.pci,
               (double)info.memory_bytes_per_s * 1e-9);
        failed += cmocka_run_group_tests(tests, open_all, close_all);
    }
    return index ? failed : 77;
}
