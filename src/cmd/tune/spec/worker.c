/* The worker's side: build a point's kernel, check its output, and time it. */
#include "cmd/tune/spec/worker.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The race comes back to its few points again and again. */
enum { KEPT_PROGRAMS = 8 };
enum { MOST_RUNS = 8, ENOUGH_MS = 1 }; /* for one sample */

struct build {
    double point[LULL_TUNE_MAX_PARAMETERS];
    struct lull_launch launch;
    struct lull_program *program;
    struct lull_kernel *kernel;
};

struct worker {
    const struct kernel *kernel;
    const struct arguments *given;
    int channel;
    int64_t timeout;
    struct worker_reply reply;

    struct lull_device *device;
    struct lull_stream *stream;
    struct lull_event *start, *end;
    struct lull_buffer *buffers[LULL_MAX_ARGUMENTS]; /* by the spec's arguments */
    struct lull_argument passed[LULL_MAX_ARGUMENTS]; /* by the kernel's */
    size_t passed_count;
    uint32_t shared_bytes; /* CUDA's form of the Local arguments */
    void *found;           /* room for any output */

    struct build builds[KEPT_PROGRAMS];
    size_t build_count;
    const struct build *checked; /* the last that ran, if its output was right */
};

static void answer(struct worker *worker)
{
    if (send(worker->channel, &worker->reply, sizeof worker->reply, MSG_NOSIGNAL) < 0)
        _exit(EXIT_FAILURE);
}

static int pass_argument(struct worker *worker, size_t i)
{
    const struct argument *argument = &worker->given->items[i];
    struct lull_argument passed = {.bytes = argument->bytes};
    int status = 0;
    if (argument->memory == MEMORY_LOCAL && worker->kernel->spec->language == LANGUAGE_CUDA) {
        worker->shared_bytes += (uint32_t)argument->bytes;
        return 0;
    }
    if (argument->memory == MEMORY_SYMBOL)
        return 0;
    if (argument->memory == MEMORY_SCALAR)
        passed.value = argument->data;
    if (argument->memory == MEMORY_VECTOR)
        status = lull_buffer_create(worker->device, argument->bytes, &worker->buffers[i]);
    passed.buffer = worker->buffers[i];
    worker->passed[worker->passed_count++] = passed;
    return status ? ll_fail(-status, "%s: %s", argument->name, lull_error()) : 0;
}

static int prepare(struct worker *worker, const char *device)
{
    int status;
    size_t largest = 1;
    worker->reply.device.size = sizeof worker->reply.device;
    if ((status = lull_device_open(device, &worker->device)) ||
        (status = lull_device_describe(worker->device, &worker->reply.device)) ||
        (status = lull_stream_create(worker->device, &worker->stream)) ||
        (status = lull_event_create(worker->device, &worker->start)) ||
        (status = lull_event_create(worker->device, &worker->end)))
        return status;
    for (size_t i = 0; !status && i < worker->given->count; i++) {
        const struct argument *argument = &worker->given->items[i];
        largest = argument->expected && argument->bytes > largest ? argument->bytes : largest;
        status = pass_argument(worker, i);
    }
    return status ? status : lull_pinned_create(worker->device, largest, &worker->found);
}

static int write_symbols(const struct worker *worker, struct lull_program *program)
{
    int status = 0;
    for (size_t i = 0; !status && i < worker->given->count; i++) {
        const struct argument *argument = &worker->given->items[i];
        if (argument->is_symbol)
            status = lull_program_write(worker->stream, program, argument->name, argument->data,
                                        argument->bytes);
    }
    return status;
}

/* NULL if it failed. */
static const struct build *build_for(struct worker *worker, const double *point,
                                     const struct lull_launch *launch)
{
    size_t bytes = worker->kernel->spec->problem.width * sizeof *point;
    for (size_t i = 0; i < KEPT_PROGRAMS; i++)
        if (worker->builds[i].kernel && !memcmp(worker->builds[i].point, point, bytes))
            return &worker->builds[i];
    struct build *build = &worker->builds[worker->build_count++ % KEPT_PROGRAMS];
    lull_program_destroy(build->program);
    memcpy(build->point, point, bytes);
    build->launch = *launch;
    worker->checked = NULL;
    struct arena arena = {0};
    struct lull_source source = kernel_source(worker->kernel, point, launch, &arena);
    if (lull_program_build(worker->device, &source, &build->program) ||
        write_symbols(worker, build->program) ||
        lull_program_kernel(build->program, worker->kernel->name, &build->kernel))
        build->kernel = NULL;
    arena_free(&arena);
    return build->kernel ? build : NULL;
}

/* A wrong kernel may have written anywhere, so a check starts from all the given contents. A timed
 * run needs only those that the last run changed and that it will read. */
static int restore_buffers(struct worker *worker, bool all)
{
    int status = 0;
    for (size_t i = 0; !status && i < worker->given->count; i++) {
        const struct argument *argument = &worker->given->items[i];
        if (worker->buffers[i] && (all || (argument->is_output && argument->is_read)))
            status = lull_buffer_write(worker->stream, worker->buffers[i], 0, argument->data,
                                       argument->bytes);
    }
    return status ? status : lull_stream_wait(worker->stream, 0);
}

/* Returns false after a failure, which the reply then holds. */
static bool run(struct worker *worker, const struct build *build, bool from_scratch)
{
    struct lull_sample *sample = &worker->reply.sample;
    int64_t ns = 0;
    int status;
    if (!(status = restore_buffers(worker, from_scratch)) &&
        !(status = lull_event_record(worker->start, worker->stream)) &&
        !(status = lull_launch(worker->stream, build->kernel, &build->launch)) &&
        !(status = lull_event_record(worker->end, worker->stream)) &&
        !(status = lull_event_wait(worker->end, worker->timeout)))
        status = lull_event_elapsed(worker->start, worker->end, &ns);
    sample->time_ms = (double)ll_max(ns, 1) / LL_MS;
    worker->reply.broken = status && status != -EINVAL;
    if (status == -ETIMEDOUT)
        sample_fail(sample, LULL_TIMED_OUT, "was still running after %s (see --timeout)",
                    ll_time_label(worker->timeout).text);
    else if (status)
        sample_fail(sample, LULL_FAILED_TO_RUN, "%s", lull_error());
    return !status;
}

static bool check_output(struct worker *worker, bool sets_reference)
{
    for (size_t i = 0; i < worker->given->count; i++) {
        const struct argument *argument = &worker->given->items[i];
        if (!argument->expected)
            continue;
        if (lull_buffer_read(worker->stream, worker->buffers[i], 0, worker->found,
                             argument->bytes) ||
            lull_stream_wait(worker->stream, 0)) {
            worker->reply.broken = true;
            return sample_fail(&worker->reply.sample, LULL_FAILED_TO_RUN, "%s", lull_error());
        }
        if (sets_reference)
            memcpy(argument->expected, worker->found, argument->bytes);
        else if (elements_compare(argument->type, worker->found, argument->expected,
                                  argument->count, argument->validation, argument->threshold))
            return sample_fail(&worker->reply.sample, LULL_WRONG_OUTPUT, "%s%s", argument->name,
                               lull_error());
    }
    return true;
}

/* The first launches after a pause, such as a check, are slow to start: on an H100 that doubled the
 * time of a 30 us kernel. So a short kernel's sample is the fastest of several runs. */
static bool time_runs(struct worker *worker, const struct build *build)
{
    double *ms = &worker->reply.sample.time_ms, fastest = INFINITY, total = 0;
    for (int i = 0; i < MOST_RUNS && total < ENOUGH_MS; i++) {
        if (!run(worker, build, false))
            return false;
        fastest = fmin(fastest, *ms);
        total += *ms;
    }
    *ms = fastest;
    return true;
}

/* The run that is checked also warms up the one that is timed. */
static void serve(struct worker *worker, const struct worker_request *request)
{
    worker->reply.sample = (struct lull_sample){.size = sizeof(struct lull_sample)};
    struct lull_launch launch = {
        .size = sizeof launch, .arguments = worker->passed, .argument_count = worker->passed_count};
    if (kernel_shape(worker->kernel, request->point, &launch)) {
        sample_fail(&worker->reply.sample, LULL_FAILED_TO_RUN, "%s", lull_error());
        return;
    }
    launch.shared_bytes += worker->shared_bytes;
    const struct build *build = build_for(worker, request->point, &launch);
    if (!build) {
        sample_fail(&worker->reply.sample, LULL_FAILED_TO_BUILD, "%s", lull_error());
        return;
    }
    worker->reply.stage = WORKER_BUILT;
    answer(worker);
    bool right = build == worker->checked ||
                 (run(worker, build, true) && check_output(worker, request->sets_reference));
    worker->checked = right && time_runs(worker, build) ? build : NULL;
}

/* It leaves by _exit(), since a driver's own clean-up would wait for a kernel that hangs. */
void worker_serve(int channel, const struct kernel *kernel, const char *device, int64_t timeout)
{
    struct worker worker = {kernel, &kernel->arguments, channel, .timeout = timeout};
    worker.reply.status = prepare(&worker, device);
    snprintf(worker.reply.error, sizeof worker.reply.error, "%s", lull_error());
    answer(&worker);
    for (struct worker_request request;
         !worker.reply.status && recv(channel, &request, sizeof request, 0) == sizeof request;) {
        serve(&worker, &request);
        worker.reply.stage = WORKER_DONE;
        answer(&worker);
    }
    _exit(EXIT_SUCCESS);
}
