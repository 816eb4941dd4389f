/* Tunes a kernel from inside a program, with <lull/tune.h> and <lull/device.h>: the size of its
 * groups, and how many numbers each item takes. Usage: example-tune_kernel [cuda:0] */
#include <lull/device.h>
#include <lull/tune.h>
#include <lull/wait.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1 << 20 };
static const char text[] = "LULL_KERNEL void triple(LULL_GLOBAL uint32_t *out, uint32_t each) {\n"
                           "    for (uint32_t i = 0, first = lull_item(0) * each; i < each; i++)\n"
                           "        out[first + i] = 3 * (first + i);\n"
                           "}\n";

struct job {
    struct lull_kernel *kernel;
    struct lull_stream *stream;
    struct lull_buffer *buffer;
    uint32_t out[COUNT];
};

static void check(int status)
{
    if (status) {
        fprintf(stderr, "%s\n%s", lull_error(), lull_compiler_log());
        exit(1);
    }
}

static int is_right(struct job *job)
{
    check(lull_buffer_read(job->stream, job->buffer, 0, job->out, sizeof job->out));
    check(lull_stream_wait(job->stream, 0));
    for (uint32_t i = 0; i < COUNT; i++)
        if (job->out[i] != 3 * i)
            return 0;
    return 1;
}

static int measure(void *context, const double *point, struct lull_sample *sample)
{
    struct job *job = context;
    uint32_t group = (uint32_t)point[0], each = (uint32_t)point[1];
    struct lull_argument arguments[] = {{.buffer = job->buffer},
                                        {.value = &each, .bytes = sizeof each}};
    struct lull_launch launch = {.size = sizeof launch,
                                 .items = {COUNT / each},
                                 .group = {group},
                                 .arguments = arguments,
                                 .argument_count = 2};
    check(lull_buffer_fill(job->stream, job->buffer, 0, 0, sizeof job->out));
    /* The first launch is not timed, since a driver may compile for each size of group. */
    for (int pass = 0; pass < 2; pass++) {
        int64_t start = lull_now();
        if (lull_launch(job->stream, job->kernel, &launch) || lull_stream_wait(job->stream, 0)) {
            sample->outcome = LULL_FAILED_TO_RUN;
            return 0;
        }
        sample->time_ms = (double)(lull_now() - start) / 1e6;
    }
    sample->outcome = is_right(job) ? LULL_MEASURED : LULL_WRONG_OUTPUT;
    return 0;
}

static void tune(struct job *job)
{
    const double groups[] = {32, 64, 128, 256}, each[] = {1, 2, 4, 8, 16, 32};
    const struct lull_tune_options options = {
        .size = sizeof options, .measure = measure, .context = job, .evaluations = 15};
    struct lull_space *space;
    struct lull_tuning *tuning;
    check(lull_space_create(&space));
    check(lull_space_add_parameter(space, LULL_NUMBERS, groups, sizeof groups / sizeof *groups));
    check(lull_space_add_parameter(space, LULL_NUMBERS, each, sizeof each / sizeof *each));
    check(lull_tune(space, &options, &tuning));
    const struct lull_tune_trial *best = lull_tuning_best(tuning);
    printf("groups of %g items with %g numbers each take %.3f ms\n", best->point[0], best->point[1],
           best->race_ms);
    lull_tuning_destroy(tuning);
    lull_space_destroy(space);
}

int main(int argc, char **argv)
{
    static struct job job;
    struct lull_device *device;
    struct lull_program *program;
    struct lull_source source = {.size = sizeof source, .name = "triple", .text = text};
    check(lull_device_open(argc > 1 ? argv[1] : NULL, &device));
    check(lull_program_build(device, &source, &program));
    check(lull_program_kernel(program, "triple", &job.kernel));
    check(lull_stream_create(device, &job.stream));
    check(lull_buffer_create(device, sizeof job.out, &job.buffer));

    tune(&job);

    lull_buffer_destroy(job.buffer);
    lull_stream_destroy(job.stream);
    lull_program_destroy(program);
    lull_device_close(device);
    return 0;
}
