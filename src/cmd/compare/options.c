/* The command line of `lull compare`. */
#include "cmd/compare/options.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "cmd/common/cli.h"
#include "cmd/common/output.h"
#include "cmd/compare/explain.h"
#include "cmd/compare/preset.h"
#include "cmd/compare/variants.h"

#include <lull/lull.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_MOST_RUNS = 30, USUAL_FEWEST_RUNS = 6, USUAL_WARMUPS = 1 };

enum {
    RUNS,
    MIN_RUNS,
    WARMUP,
    TIMEOUT,
    METRIC,
    HIGHER_IS_BETTER,
    VARY,
    PRESET,
    EXPLAIN,
    OUT,
    FAIL_SLOWER,
    SEED,
    JSON,
    MARKDOWN,
    QUIET
};
static const struct cli_option options[] = {
    [RUNS] = {"runs", "N", "the most runs of each variant (default: 30)"},
    [MIN_RUNS] = {"min-runs", "N", "never stop early with fewer (default: 6)"},
    [WARMUP] = {"warmup", "N", "runs of each that are not counted (default: 1)"},
    [TIMEOUT] = {"timeout", "TIME",
                 "when a run has hung (default: an hour for the first, then\n"
                 "20 times the longest so far, and at least a minute)"},
    [METRIC] = {"metric", "REGEX",
                "compare a number in the output, not the wall time: the\n"
                "first group, in the last line that matches"},
    [HIGHER_IS_BETTER] = {"higher-is-better", NULL, "the metric is a rate, not a time"},
    [VARY] = {"vary", "NAME=A,B",
              "try each value of an environment variable; may be repeated.\n"
              "An empty value unsets it, and \\, is a comma in a value"},
    [PRESET] = {"preset", "mpi", "try the settings that matter for the command's MPI"},
    [EXPLAIN] = {"explain", NULL, "profile both sides, and name the calls behind the gap"},
    [OUT] = {"out", "DIR", "as --explain, and keep the profiles in DIR/1, DIR/2, ..."},
    [FAIL_SLOWER] = {"fail-slower", "5%",
                     "for git bisect run: exit 1 if slower by more than this, 0 if\n"
                     "not, 125 if unclear or a command failed, 128 on bad usage"},
    [SEED] = {"seed", "N", "repeat the order of an earlier comparison"},
    [JSON] = {"json", NULL, "print JSON"},
    [MARKDOWN] = {"markdown", "FILE", "also write the results as Markdown"},
    [QUIET] = {"quiet", NULL, "show no progress"},
    {0},
};
static const char usage[] =
    "Usage: lull compare [OPTION...] 'COMMAND' ['COMMAND'...]\n\n"
    "Runs shell commands in rounds, in random order, until it is clear how each compares with\n"
    "the first: faster, slower, the same within 2%, or inconclusive.\n";

/* Bad usage must stop a bisection even when it comes before the option that asks for one. */
static bool bisecting(char **args)
{
    for (; *args && strcmp(*args, "--") != 0; args++) {
        char name[32];
        const char *start = *args + strspn(*args, "-");
        snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
        struct ll_suggestion near = {.typed = name};
        ll_suggest(&near, options[FAIL_SLOWER].name);
        if (start != *args && near.best)
            return true;
    }
    return false;
}

static double parse_limit(const struct cli_parser *parser)
{
    double share = 0;
    if (!ll_parse_percent(parser->value, &share) || share <= 0)
        cli_bad_usage(parser, "--fail-slower must be a share above zero, such as 5%%, not '%.60s'",
                      parser->value);
    return 1 + share;
}

static void take_option(struct compare_request *request, struct cli_parser *parser, int index)
{
    struct comparison *comparison = &request->comparison;
    switch (index) {
    case RUNS:
        comparison->rule.most = (int)cli_integer(parser, index, 2, LL_MOST_PAIRS);
        break;
    case MIN_RUNS:
        comparison->rule.fewest = (int)cli_integer(parser, index, 2, LL_MOST_PAIRS);
        break;
    case WARMUP:
        comparison->warmups = (int)cli_integer(parser, index, 0, LL_MOST_PAIRS);
        break;
    case TIMEOUT:
        comparison->timeout = cli_time(parser, index, parser->value, LL_MS, CLI_LONGEST_TIME);
        break;
    case METRIC:
        request->pattern = parser->value;
        break;
    case HIGHER_IS_BETTER:
        comparison->higher_is_better = true;
        break;
    case VARY:
        if (request->sweep_count == MOST_SWEEPS)
            cli_bad_usage(parser, "--vary may be given at most %d times", MOST_SWEEPS);
        request->sweeps[request->sweep_count++] = (char *)parser->value;
        break;
    case PRESET:
        if (!ll_same_name(parser->value, "mpi"))
            cli_bad_usage(parser, "there is no preset '%.60s', only 'mpi'", parser->value);
        request->preset = true;
        break;
    case OUT:
        request->out = parser->value;
        request->explain = true;
        break;
    case EXPLAIN:
        request->explain = true;
        break;
    case FAIL_SLOWER:
        comparison->rule.limit = parse_limit(parser);
        break;
    case SEED:
        comparison->seed = (uint64_t)cli_integer(parser, index, 0, UINT32_MAX);
        break;
    case JSON:
        request->json = true;
        break;
    case MARKDOWN:
        request->markdown = parser->value;
        break;
    case QUIET:
        request->quiet = true;
    }
}

static void make_variants(struct compare_request *request, const struct cli_parser *parser)
{
    struct comparison *comparison = &request->comparison;
    if (!comparison->count)
        cli_bad_usage(parser, "give the commands to compare, each in quotes");
    for (int i = 0; i < request->sweep_count; i++)
        if (variants_vary(comparison, request->sweeps[i]))
            cli_bad_usage(parser, "%s", lull_error());
    if (request->preset && comparison->count > 1)
        cli_bad_usage(parser, "--preset takes one command, and one value for each --vary");
    if (request->preset && preset_add_mpi(comparison))
        cli_bad_usage(parser, "--preset: %s", lull_error());
    if (comparison->count < 2)
        cli_bad_usage(parser, "nothing to compare with: give a second command, --vary or --preset");
}

static void complete_rule(struct ll_stopping_rule *rule, const struct cli_parser *parser)
{
    if (!rule->most)
        rule->most = (int)ll_max(USUAL_MOST_RUNS, rule->fewest);
    if (rule->fewest > rule->most)
        cli_bad_usage(parser, "--min-runs is more than --runs");
    if (!rule->fewest)
        rule->fewest = USUAL_FEWEST_RUNS;
}

void cli_compare_parse(struct compare_request *request, char **args)
{
    struct comparison *comparison = &request->comparison;
    comparison->warmups = USUAL_WARMUPS;
    comparison->seed = ll_hash((uint64_t)ll_now(), (uint64_t)getpid()) >> 32;
    struct cli_parser parser = {.command = "compare",
                                .usage = usage,
                                .options = options,
                                .args = args,
                                .bad_usage = bisecting(args) ? BISECT_ABORT : CLI_BAD_USAGE};
    for (int index; (index = cli_next(&parser)) != CLI_END;) {
        if (index != CLI_OPERAND)
            take_option(request, &parser, index);
        else if (variants_add_command(comparison, *parser.args++))
            cli_bad_usage(&parser, "%s", lull_error());
    }
    complete_rule(&comparison->rule, &parser);
    if (request->pattern && metric_compile(&request->metric, request->pattern))
        cli_bad_usage(&parser, "--metric '%.60s': %s", request->pattern, lull_error());
    comparison->metric = request->pattern ? &request->metric : NULL;
    if (comparison->higher_is_better && !comparison->metric)
        cli_bad_usage(&parser, "--higher-is-better needs --metric");
    make_variants(request, &parser);
    if (request->out && explain_prepare_folder(request->out))
        cli_bad_usage(&parser, "--out: %s", lull_error());
    if (request->markdown && cli_output_check(request->markdown, NULL))
        cli_bad_usage(&parser, "%s", lull_error());
}
