/* The command line of `lull tune`. */
#include "cmd/tune/options.h"

#include "base/clock.h"
#include "cmd/common/cli.h"

enum {
    REPLAY,
    PARAMETERS,
    EVALUATIONS,
    TIME,
    SEED,
    SAMPLES,
    TIMEOUT,
    DEVICE,
    FRESH,
    T4,
    HTML,
    JSON,
    QUIET
};

static const struct cli_option options[] = {
    [REPLAY] = {"replay", "FILE", "search a recorded space: CSV, T4 or a Kernel Tuner cache"},
    [PARAMETERS] = {"parameters", "A,B", "take just these columns of a CSV file for parameters"},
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

static const char usage[] =
    "Usage: lull tune SPEC.json [OPTION...]\n"
    "       lull tune --replay FILE [OPTION...]\n\n"
    "Finds the parameter values under which a CUDA kernel, an OpenCL kernel or a\n"
    "command runs fastest and still gives the right output. The spec is in the T1\n"
    "format. An interrupted search resumes when it is started again.\n";

static void take_input(struct tune_request *request, const struct cli_parser *parser,
                       const char *path)
{
    if (request->input)
        cli_bad_usage(parser, "give one spec or one --replay, not also '%.60s'", path);
    request->input = path;
}

static void take_option(struct tune_request *request, const struct cli_parser *parser, int index)
{
    struct lull_tune_options *search = &request->options;
    switch (index) {
    case REPLAY:
        take_input(request, parser, parser->value);
        request->replay = true;
        break;
    case PARAMETERS:
        request->parameters = parser->value;
        break;
    case EVALUATIONS:
        search->evaluations = (uint64_t)cli_integer(parser, index, 1, LULL_TUNE_MAX_EVALUATIONS);
        break;
    case TIME:
        search->duration_ns = cli_time(parser, index, parser->value, LL_MS, CLI_LONGEST_TIME);
        break;
    case SEED:
        search->seed = (uint64_t)cli_integer(parser, index, 0, INT64_MAX);
        break;
    case SAMPLES:
        search->samples = (uint32_t)cli_integer(parser, index, 1, LULL_TUNE_MAX_SAMPLES);
        break;
    case TIMEOUT:
        request->timeout = cli_time(parser, index, parser->value, LL_MS, CLI_LONGEST_TIME);
        break;
    case DEVICE:
        request->device = parser->value;
        break;
    case FRESH:
        search->flags |= LULL_TUNE_FRESH;
        break;
    case T4:
        request->t4 = parser->value;
        break;
    case HTML:
        request->html = parser->value;
        break;
    case JSON:
        request->json = true;
        break;
    case QUIET:
        request->quiet = true;
    }
}

struct tune_request cli_tune_parse(char **args)
{
    struct tune_request request = {.options.size = sizeof request.options};
    struct cli_parser parser = {
        .command = "tune", .usage = usage, .options = options, .args = args};
    for (int index; (index = cli_next(&parser)) != CLI_END;) {
        if (index == CLI_OPERAND)
            take_input(&request, &parser, *parser.args++);
        else
            take_option(&request, &parser, index);
    }
    if (!request.input)
        cli_bad_usage(&parser, "give a spec, or --replay and a recorded space");
    if (request.replay && (request.device || request.timeout || request.options.samples))
        cli_bad_usage(&parser, "--device, --timeout and --samples have no effect on --replay");
    if (request.parameters && !request.replay)
        cli_bad_usage(&parser, "--parameters goes with --replay");
    return request;
}
