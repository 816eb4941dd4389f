/* A short memory-bound kernel. */
#include "work.h"

#include <stdio.h>
#include <stdlib.h>

enum { BUFFERS = 4, BLOCK_BYTES = 1024, BLOCKS = WORK_TOUCHED_BYTES / BLOCK_BYTES };

/* A run adds 1 to each word, so an answer is gone after it, and no other word ever gets there. */
static const uint64_t answer = UINT64_C(1) << 62;

static const char text[] =
    "#define BUFFER LULL_GLOBAL uint64_t *\n"
    "LULL_KERNEL void touch(BUFFER a, BUFFER b, BUFFER c, BUFFER d, BUFFER found,\n"
    "                       uint64_t per_buffer, uint64_t stride, uint64_t answer) {\n"
    "    uint64_t item = lull_group(0), which = item / per_buffer;\n"
    "    BUFFER words = which == 0 ? a : which == 1 ? b : which == 2 ? c : d;\n"
    "    words += item % per_buffer * stride * 4096;\n"
    "    for (uint32_t i = lull_item_in_group(0); i < 4096 * 128; i += lull_group_size(0)) {\n"
    "        uint64_t at = i / 128 * stride + i % 128, word = words[at];\n"
    "        if (word == answer) *found = item;\n"
    "        words[at] = word + 1;\n"
    "    }\n"
    "}\n";

void check(int status)
{
    if (status) {
        fprintf(stderr, "sizing-bench: %s\n%s", lull_error(), lull_compiler_log());
        exit(1);
    }
}

void work_open(struct work *work, struct lull_device *device, uint64_t item_bytes)
{
    struct lull_source source = {.size = sizeof source, .name = "touch", .text = text};
    struct lull_kernel_info kernel = {.size = sizeof kernel};
    *work = (struct work){.device = device, .info.size = sizeof work->info};
    check(lull_device_describe(device, &work->info));
    check(lull_program_build(device, &source, &work->program));
    check(lull_program_kernel(work->program, "touch", &work->kernel));
    check(lull_kernel_describe(work->kernel, &kernel));
    check(lull_stream_create(device, &work->stream));
    check(lull_buffer_create(device, sizeof *work->found, &work->result));
    check(lull_buffer_fill(work->stream, work->result, 0, 0xff, sizeof *work->found));
    check(lull_pinned_create(device, sizeof *work->found, (void **)&work->found));
    work->problem = (struct lull_batch_problem){
        .size = sizeof work->problem,
        .run = work_run,
        .context = work,
        .kernel = work->kernel,
        .item_bytes = item_bytes,
        .max_items = work->info.is_cpu ? 4 * work->info.units : 0,
        .max_buffers = BUFFERS,
        .min_group = WORK_MIN_GROUP,
        .max_group = kernel.max_group < WORK_MAX_GROUP ? kernel.max_group : WORK_MAX_GROUP,
    };
}

void work_close(struct work *work)
{
    lull_pinned_destroy(work->device, work->found);
    lull_buffer_destroy(work->result);
    lull_stream_destroy(work->stream);
    lull_program_destroy(work->program);
}

struct ll_pool work_pool(const struct work *work)
{
    uint64_t item_bytes = work->problem.item_bytes;
    return (struct ll_pool){work->device, item_bytes,
                            .items_per_buffer = work->info.max_buffer_bytes / item_bytes};
}

int work_run(void *context, const struct lull_batch *batch, int64_t *longest_ns)
{
    (void)longest_ns;
    struct work *work = context;
    uint64_t stride = work->problem.item_bytes / BLOCKS / sizeof answer;
    struct lull_argument arguments[] = {
        [BUFFERS] = {.buffer = work->result},
        {.value = &batch->items_per_buffer, .bytes = sizeof batch->items_per_buffer},
        {.value = &stride, .bytes = sizeof stride},
        {.value = &answer, .bytes = sizeof answer},
    };
    for (uint32_t i = 0; i < BUFFERS; i++)
        arguments[i].buffer = batch->buffers[i < batch->buffer_count ? i : 0];
    struct lull_launch launch = {.size = sizeof launch,
                                 .items = {batch->items * batch->group},
                                 .group = {batch->group},
                                 .arguments = arguments,
                                 .argument_count = sizeof arguments / sizeof *arguments};
    int status = lull_launch(work->stream, work->kernel, &launch);
    if (!status)
        status = lull_buffer_read(work->stream, work->result, 0, work->found, sizeof *work->found);
    return status ? status : lull_stream_wait(work->stream, 0);
}

int work_plant(struct work *work, const struct lull_batch *batch, uint64_t item)
{
    uint64_t item_bytes = work->problem.item_bytes;
    uint64_t end = (item % batch->items_per_buffer + 1) * item_bytes;
    uint64_t offset = end - item_bytes / BLOCKS + BLOCK_BYTES - sizeof answer;
    int status = lull_buffer_fill(work->stream, work->result, 0, 0xff, sizeof *work->found);
    if (!status)
        status = lull_buffer_write(work->stream, batch->buffers[item / batch->items_per_buffer],
                                   offset, &answer, sizeof answer);
    return status ? status : lull_stream_wait(work->stream, 0);
}
