/* Sizes a search on a device, then takes a verified benchmark of the same function.
 * Usage: example-batch [cuda:0] */
#include <inttypes.h>
#include <lull/batch.h>
#include <lull/verify.h>
#include <stdio.h>
#include <stdlib.h>

static const char text[] =
    "LULL_KERNEL void root(LULL_GLOBAL uint64_t *found, uint64_t count, uint64_t square) {\n"
    "    uint64_t i = lull_item(0);\n"
    "    if (i < count && i * i == square) *found = i;\n"
    "}\n";

struct search {
    struct lull_kernel *kernel;
    struct lull_stream *stream;
    struct lull_buffer *result;
    const struct lull_batch *chosen;
    uint64_t square, root;
};

static void check(int status)
{
    if (status) {
        fprintf(stderr, "example-batch: %s\n", lull_error());
        exit(1);
    }
}

/* The real work. The sizer and the benchmark both go through it. */
static int find_root(void *context, const struct lull_batch *batch, int64_t *longest_ns)
{
    (void)longest_ns;
    struct search *s = context;
    struct lull_argument arguments[] = {{.buffer = s->result},
                                        {.value = &batch->items, .bytes = sizeof batch->items},
                                        {.value = &s->square, .bytes = sizeof s->square}};
    struct lull_launch launch = {sizeof launch, .items = {batch->items}, .group = {batch->group},
                                 .arguments = arguments, .argument_count = 3};
    int status = lull_buffer_fill(s->stream, s->result, 0, 0xff, sizeof s->root);
    if (!status)
        status = lull_launch(s->stream, s->kernel, &launch);
    if (!status)
        status = lull_buffer_read(s->stream, s->result, 0, &s->root, sizeof s->root);
    return status ? status : lull_stream_wait(s->stream, 0);
}

static int plant(void *context, const uint64_t *places, size_t count)
{
    (void)count;
    ((struct search *)context)->square = places[0] * places[0];
    return 0;
}

static int work(void *context, struct lull_trial *trial)
{
    struct search *s = context;
    int status = find_root(s, s->chosen, NULL);
    if (s->root != UINT64_MAX)
        lull_trial_found(trial, s->root);
    return status;
}

int main(int argc, char **argv)
{
    struct search s = {.square = 0};
    struct lull_device *device;
    struct lull_program *program;
    check(lull_device_open(argc > 1 ? argv[1] : NULL, &device));
    check(lull_program_build(
        device, &(struct lull_source){sizeof(struct lull_source), .text = text}, &program));
    check(lull_program_kernel(program, "root", &s.kernel));
    check(lull_stream_create(device, &s.stream));
    check(lull_buffer_create(device, sizeof s.root, &s.result));

    struct lull_sizer *sizer;
    struct lull_batch_problem problem = {
        sizeof problem,           find_root, &s, s.kernel, "square roots", .max_items = 1 << 30,
        .max_launch_ns = 20000000};
    check(lull_sizer_create(device, &problem, &sizer));
    s.chosen = lull_sizer_batch(sizer);

    struct lull_benchmark benchmark = {sizeof benchmark, plant, work, &s, .items = s.chosen->items};
    struct lull_benchmark_result result = {.size = sizeof result};
    check(lull_benchmark_run(&benchmark, &result));
    printf("%" PRIu64 " items in groups of %" PRIu32 ": %.3g a second, %" PRIu64 " answers found\n",
           s.chosen->items, s.chosen->group, result.items_per_s, result.answers);

    lull_sizer_destroy(sizer);
    lull_buffer_destroy(s.result);
    lull_stream_destroy(s.stream);
    lull_program_destroy(program);
    lull_device_close(device);
    return 0;
}
