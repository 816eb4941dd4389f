/* `lull tune`: joins a spec or a recorded space to the tuner. */
#include "cmd/tune/print.h"

#include "base/clock.h"
#include "cmd/common/children/sample.h"
#include "cmd/common/cli.h"
#include "cmd/common/output.h"
#include "cmd/common/progress.h"
#include "cmd/tune/options.h"
#include "cmd/tune/spec/replay.h"
#include "cmd/tune/spec/runner.h"

#include <inttypes.h>

struct job {
    struct tune_request request;
    struct runner runner;
    struct tune_report report;
    int64_t silent_until;
    bool spec_names_t4; /* and not the user, who may never have read the spec */
};

static int check_output(const char *path, const char *other, const struct spec_input *inputs)
{
    if (!path)
        return 0;
    for (; inputs; inputs = inputs->next)
        if (cli_is_same_file(path, inputs->path))
            return cli_error(CLI_BAD_USAGE, "the results would overwrite the input, %s", path);
    return cli_output_check(path, other) ? cli_error(CLI_BAD_USAGE, "%s", lull_error()) : 0;
}

/* Found out before the search, which may take hours. */
static int check_outputs(const struct tune_request *request,
                         const struct spec_input *further_inputs)
{
    struct spec_input inputs = {request->input, further_inputs};
    int status = check_output(request->t4, request->html, &inputs);
    return status ? status : check_output(request->html, request->t4, &inputs);
}

static int check_output_file(const struct job *job, const struct problem *problem)
{
    if (!job->spec_names_t4 || results_may_replace(problem, job->request.t4))
        return 0;
    struct arena arena = {0};
    cli_error(0,
              "General.OutputFile would overwrite %s, which is not this spec's results; move it, "
              "or give --t4",
              printable(job->request.t4, &arena));
    arena_free(&arena);
    return CLI_FAILED;
}

static int write_file(const struct results *results, const char *path,
                      void (*write_results)(const struct results *results, FILE *out))
{
    if (!path || !lull_tuning_trial(results->tuning, 0))
        return 0;
    FILE *out;
    int status = cli_output_open(path, &out);
    if (!status) {
        write_results(results, out);
        status = cli_output_close(path, out);
    }
    return status ? cli_error(CLI_FAILED, "%s", lull_error()) : 0;
}

static int measure(void *context, const double *point, struct lull_sample *sample)
{
    const struct job *job = context;
    return job->runner.measure(job->runner.context, point, sample);
}

static void show_progress(void *context, const struct lull_tuning *tuning)
{
    struct job *job = context;
    if (job->request.quiet || ll_now() < job->silent_until || !cli_progress_is_due())
        return;
    tune_print_progress(tuning);
    job->silent_until = ll_now() + LL_S / 10; /* a line counts all trials anew */
}

static int fail(void)
{
    return cli_error(sample_interruption() ? 128 + sample_interruption() : CLI_FAILED, "%s",
                     lull_error());
}

/* The files are written also when the search fails, since they say why. */
static int search(struct job *job, const struct problem *problem)
{
    struct results *results = &job->report.results;
    struct lull_tuning *tuning;
    int error = lull_tune(problem->space, &job->request.options, &tuning);
    cli_progress_end();
    int status = error ? fail() : 0;
    if (!tuning)
        return status;
    *results = (struct results){problem, tuning, job->runner.machine};
    tune_print_losses(tuning);
    if (!job->request.replay)
        tune_print_failures(results);
    if (!status)
        status = job->request.json ? tune_print_json(&job->report) : tune_print_text(&job->report);
    int unwritten = check_output_file(job, problem); /* anew, since hours may have passed */
    unwritten = unwritten ? unwritten : write_file(results, job->request.t4, results_write_t4);
    unwritten |= write_file(results, job->request.html, results_write_html);
    lull_tuning_destroy(tuning);
    return status ? status : unwritten;
}

static int read_replay(const struct tune_request *request, struct replay *replay)
{
    struct arena *arena = &replay->problem.arena;
    int status = replay_read(request->input, request->parameters, replay);
    if (replay->left_out && !request->parameters)
        cli_error(0, "taken for measurements, not parameters: %s (--parameters overrules this)",
                  printable(replay->left_out, arena));
    if (status)
        return cli_error(CLI_BAD_USAGE, "%s: %s", request->input, printable(lull_error(), arena));
    if (replay->objective)
        cli_error(0, "the file's objective is '%s', but a replay looks for the shortest time",
                  printable(replay->objective, arena));
    return 0;
}

static int tune_replay(struct job *job)
{
    struct replay replay = {0};
    job->runner = (struct runner){.context = &replay, .measure = replay_measure};
    job->request.options.flags |= LULL_TUNE_EXACT;
    job->silent_until = ll_now() + LL_S; /* most replays are over by then */
    int status = check_outputs(&job->request, NULL);
    status = status ? status : read_replay(&job->request, &replay);
    status = status ? status : search(job, &replay.problem);
    problem_free(&replay.problem);
    return status;
}

static int run_spec(struct job *job, struct spec *spec)
{
    struct arena *arena = &spec->problem.arena;
    struct lull_tune_options *options = &job->request.options;
    double reference[LULL_TUNE_MAX_PARAMETERS];
    if (job->runner.start(&job->runner))
        return fail();
    if (job->runner.check == CHECK_AGAINST_SPEC)
        job->report.checked = "the spec's reference";
    if (job->runner.check == CHECK_AGAINST_POINT) {
        if (spec_find_reference(spec, options, reference))
            return fail();
        job->report.checked = point_text(&spec->problem, reference, arena);
    }
    /* A budget on the command line replaces all of the spec's. */
    if (!options->evaluations && !options->duration_ns) {
        options->evaluations = spec->budget.evaluations;
        options->duration_ns = spec->budget.duration_ns;
        options->share = spec->budget.share;
    }
    options->first = spec->defaults;
    options->key = arena_format(arena, "%s\n%016" PRIx64 " %" PRId64, job->runner.machine,
                                spec->identity, job->runner.timeout);
    return search(job, &spec->problem);
}

static int tune_spec(struct job *job)
{
    struct spec spec = {0};
    job->runner = (struct runner){.device = job->request.device, .timeout = job->request.timeout};
    int status = spec_read(job->request.input, &spec);
    if (!status)
        status = (spec.language == LANGUAGE_COMMAND ? runner_open_command
                                                    : runner_open_kernel)(&spec, &job->runner);
    job->spec_names_t4 = !job->request.t4 && spec.output_file;
    job->request.t4 = job->spec_names_t4 ? spec.output_file : job->request.t4;
    if (status)
        status = cli_error(CLI_BAD_USAGE, "%s: %s", job->request.input, lull_error());
    else if (check_output_file(job, &spec.problem) || check_outputs(&job->request, spec.inputs))
        status = CLI_BAD_USAGE;
    else
        status = run_spec(job, &spec);
    if (spec.condition_error)
        cli_error(0, "%s; such points were left out", spec.condition_error);
    if (job->runner.close)
        job->runner.close(job->runner.context);
    spec_free(&spec);
    return status;
}

int cli_tune(char **args)
{
    struct job job = {.request = cli_tune_parse(args)};
    job.request.options.measure = measure;
    job.request.options.progress = show_progress;
    job.request.options.context = &job;
    return job.request.replay ? tune_replay(&job) : tune_spec(&job);
}
