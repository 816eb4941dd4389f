/* `lull tune`: reads the options, and joins a spec or a recorded space to the tuner. */
#include "cli/tune.h"

#include "cli/cli.h"
#include "compare/sample.h"
#include "core/clock.h"
#include "spec/replay.h"
#include "spec/runner.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REPLAY, EVALUATIONS, TIME, SEED, SAMPLES, TIMEOUT, DEVICE, FRESH, T4, HTML, JSON, QUIET };

static const struct cli_option options[] = {
    [REPLAY] = {"replay", "SPACE.csv", "search a recorded space instead of a spec"},
    [EVALUATIONS] = {"evaluations", "N", "try at most N points (the spec's Budget, or 200)"},
    [TIME] = {"time", "TIME", "start no new point after this long"},
    [SEED] = {"seed", "N", "make other random choices (0)"},
    [SAMPLES] = {"samples", "N", "time a promising point N times (7)"},
    [TIMEOUT] = {"timeout", "TIME", "give up on one run (10s for a kernel, 600s for a command)"},
    [DEVICE] = {"device", "ID", "run kernels on this device, such as cuda:1 or opencl:0"},
    [FRESH] = {"fresh", NULL, "ignore the stored results of an earlier search"},
    [T4] = {"t4", "FILE", "write all results in the T4 format"},
    [HTML] = {"html", "FILE", "plot the search in a page"},
    [JSON] = {"json", NULL, "print the result as JSON"},
    [QUIET] = {"quiet", NULL, "show no progress"},
    {0},
};

struct job {
    const char *input, *t4, *html;
    bool replay, json, quiet;
    struct lull_tune_options options;
    struct runner runner;
    struct tune_report report;
};

static void take_option(struct job *job, const struct cli_parser *parser, int index)
{
    const char *value = index == CLI_OPERAND ? parser->args[0] : parser->value;
    if (index == CLI_OPERAND || index == REPLAY) {
        if (job->input)
            cli_bad_usage(parser, "give one spec or one --replay, not also '%.60s'", value);
        job->input = value;
    } else if (value && !options[index].value) {
        cli_bad_usage(parser, "--%s takes no value", options[index].name);
    }
    switch (index) {
    case EVALUATIONS:
        job->options.evaluations =
            (uint64_t)cli_integer(parser, index, 1, LULL_TUNE_MAX_EVALUATIONS);
        break;
    case TIME:
        job->options.duration_ns = cli_time(parser, index, value, LL_MS, 1000000 * LL_S);
        break;
    case SEED:
        job->options.seed = (uint64_t)cli_integer(parser, index, 0, INT64_MAX);
        break;
    case SAMPLES:
        job->options.samples = (uint32_t)cli_integer(parser, index, 1, LULL_TUNE_MAX_SAMPLES);
        break;
    case TIMEOUT:
        job->runner.timeout = cli_time(parser, index, value, LL_MS, 1000000 * LL_S);
        break;
    default:
        job->runner.device = index == DEVICE ? value : job->runner.device;
        job->t4 = index == T4 ? value : job->t4;
        job->html = index == HTML ? value : job->html;
        job->options.flags |= index == FRESH ? LULL_TUNE_FRESH : 0;
        job->replay |= index == REPLAY;
        job->json |= index == JSON;
        job->quiet |= index == QUIET;
    }
}

static void parse(struct job *job, char **args)
{
    struct cli_parser parser = {
        .command = "tune",
        .usage = "Usage: lull tune SPEC.json [OPTION...]\n"
                 "       lull tune --replay SPACE.csv [OPTION...]\n\n"
                 "Finds the parameter values under which a CUDA kernel, an OpenCL kernel or a\n"
                 "command runs fastest and still gives the right output. The spec is in the T1\n"
                 "format. An interrupted search resumes when it is started again.\n",
        .options = options,
        .args = args,
    };
    for (int index; (index = cli_next(&parser)) != CLI_END; parser.args += index == CLI_OPERAND)
        take_option(job, &parser, index);
    if (!job->input)
        cli_bad_usage(&parser, "give a spec, or --replay and a recorded space");
    if (job->replay && (job->runner.device || job->runner.timeout || job->options.samples))
        cli_bad_usage(&parser, "--device, --timeout and --samples have no effect on --replay");
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat a, b;
    return other && !stat(path, &a) && !stat(other, &b) && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* Found out before the search, which may take hours; an existing file is left as it is. */
static int check_output(const char *path, const char *other, const struct spec_input *inputs)
{
    if (!path)
        return 0;
    for (; inputs; inputs = inputs->next)
        if (is_same_file(path, inputs->path))
            return cli_error(CLI_BAD_USAGE, "the results would overwrite the input, %s", path);
    bool existed = !lstat(path, &(struct stat){0});
    FILE *file = fopen(path, "ae");
    if (!file)
        return cli_error(CLI_BAD_USAGE, "cannot write %s: %s", path, strerror(errno));
    fclose(file);
    bool shared = is_same_file(path, other);
    if (!existed)
        unlink(path);
    return shared ? cli_error(CLI_BAD_USAGE, "the T4 results and the page need different files")
                  : 0;
}

static int check_outputs(const struct job *job, const struct spec_input *further_inputs)
{
    struct spec_input inputs = {job->input, further_inputs};
    int status = check_output(job->t4, job->html, &inputs);
    return status ? status : check_output(job->html, job->t4, &inputs);
}

static int write_file(const struct results *results, const char *path,
                      void (*write_results)(const struct results *results, FILE *out))
{
    if (!path || !lull_tuning_trial(results->tuning, 0))
        return 0;
    FILE *out = fopen(path, "we");
    if (out)
        write_results(results, out);
    if (!out || ferror(out) | fclose(out))
        return cli_error(CLI_FAILED, "cannot write %s: %s", path, strerror(errno));
    return 0;
}

static int measure(void *context, const double *point, struct lull_sample *sample)
{
    const struct job *job = context;
    return job->runner.measure(job->runner.context, point, sample);
}

static void show_progress(void *context, const struct lull_tuning *tuning)
{
    struct job *job = context;
    if (!job->quiet)
        tune_print_progress(&job->report, tuning);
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
    int error = lull_tune(problem->space, &job->options, &tuning);
    tune_end_progress(&job->report);
    int status = error ? fail() : 0;
    if (!tuning)
        return status;
    *results = (struct results){problem, tuning, job->runner.machine};
    if (!job->replay)
        tune_print_failures(results);
    if (!status)
        status = job->json ? tune_print_json(&job->report) : tune_print_text(&job->report);
    int unwritten = write_file(results, job->t4, results_write_t4);
    unwritten |= write_file(results, job->html, results_write_html);
    lull_tuning_destroy(tuning);
    return status ? status : unwritten;
}

static int tune_replay(struct job *job)
{
    struct replay replay = {0};
    job->runner = (struct runner){.context = &replay, .measure = replay_measure};
    job->options.flags |= LULL_TUNE_EXACT;
    job->report.next_line = ll_now() + LL_S;
    int status = check_outputs(job, NULL);
    if (!status && replay_read(job->input, &replay))
        status = cli_error(CLI_BAD_USAGE, "%s: %s", job->input, lull_error());
    status = status ? status : search(job, &replay.problem);
    problem_free(&replay.problem);
    return status;
}

static int run_spec(struct job *job, struct spec *spec)
{
    struct arena *arena = &spec->problem.arena;
    double reference[LULL_TUNE_MAX_PARAMETERS];
    if (job->runner.start(&job->runner))
        return fail();
    if (job->runner.check == CHECK_AGAINST_SPEC)
        job->report.checked = "the spec's reference";
    if (job->runner.check == CHECK_AGAINST_POINT) {
        if (spec_find_reference(spec, &job->options, reference))
            return fail();
        job->report.checked = point_text(&spec->problem, reference, arena);
    }
    /* A budget on the command line replaces all of the spec's. */
    if (!job->options.evaluations && !job->options.duration_ns) {
        job->options.evaluations = spec->budget.evaluations;
        job->options.duration_ns = spec->budget.duration_ns;
        job->options.share = spec->budget.share;
    }
    job->options.first = spec->defaults;
    job->options.key = arena_format(arena, "%s\n%016" PRIx64 " %" PRId64, job->runner.machine,
                                    spec->identity, job->runner.timeout);
    return search(job, &spec->problem);
}

static int tune_spec(struct job *job)
{
    struct spec spec = {0};
    int status = spec_read(job->input, &spec);
    if (!status)
        status = (spec.language == LANGUAGE_COMMAND ? runner_open_command
                                                    : runner_open_kernel)(&spec, &job->runner);
    job->t4 = job->t4 ? job->t4 : spec.output_file;
    if (status)
        status = cli_error(CLI_BAD_USAGE, "%s: %s", job->input, lull_error());
    else
        status = check_outputs(job, spec.inputs) ? CLI_BAD_USAGE : run_spec(job, &spec);
    if (spec.condition_error)
        cli_error(0, "%s; such points were left out", spec.condition_error);
    if (job->runner.close)
        job->runner.close(job->runner.context);
    spec_free(&spec);
    return status;
}

int cli_tune(char **args)
{
    struct job job = {.report.live = isatty(STDERR_FILENO)};
    job.options = (struct lull_tune_options){
        .size = sizeof job.options, .measure = measure, .progress = show_progress, .context = &job};
    parse(&job, args);
    return job.replay ? tune_replay(&job) : tune_spec(&job);
}
