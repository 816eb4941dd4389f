/* `lull compare`: runs the comparison, and gives its results and its exit status. */
#include "cmd/common/cli.h"

#include "cmd/common/output.h"
#include "cmd/common/progress.h"
#include "cmd/compare/explain.h"
#include "cmd/compare/options.h"
#include "cmd/compare/print.h"

#include <errno.h>
#include <lull/lull.h>
#include <signal.h>

static void show_progress(const struct comparison *comparison, int round, int index)
{
    if (!cli_progress_is_due())
        return;
    int shown = index ? index : 1;
    const struct variant *variant = &comparison->variants[shown];
    char standing[48] = "";
    if (variant->pairs)
        snprintf(standing, sizeof standing, "; [%d] stands at %.3f", shown + 1,
                 variant->ratio.value);
    if (round < 0)
        cli_progress_show("warming up [%d]", index + 1);
    else
        cli_progress_show("round %d of at most %d, running [%d]%s", round + 1,
                          comparison->rule.most, index + 1, standing);
}

/* Returns whether there were any. */
static bool print_failures(const struct comparison *comparison)
{
    bool any = false;
    for (int i = 0; i < comparison->count; i++) {
        const struct variant *variant = &comparison->variants[i];
        if (!*variant->error)
            continue;
        fprintf(stderr, "lull: [%d] '", i + 1);
        cli_compare_name(variant, true, stderr, cli_compare_put_plain);
        fputs("' ", stderr);
        cli_compare_put_plain(variant->error, stderr);
        fputc('\n', stderr);
        any = true;
    }
    return any;
}

static int write_markdown(const struct compare_request *request)
{
    FILE *file;
    int status = cli_output_open(request->markdown, &file);
    if (!status) {
        cli_compare_markdown(&request->comparison, file);
        status = cli_output_close(request->markdown, file);
    }
    return status ? cli_error(CLI_FAILED, "%s", lull_error()) : 0;
}

static int write_results(const struct compare_request *request)
{
    int status = request->markdown ? write_markdown(request) : 0;
    if (request->json)
        status |= cli_compare_json(&request->comparison);
    else
        cli_compare_text(&request->comparison);
    return cli_flush() | status;
}

static int bisect_status(const struct comparison *comparison)
{
    double limit = comparison->rule.limit, percent = (limit - 1) * 100;
    int unclear = 0;
    for (int i = 1; i < comparison->count; i++) {
        if (comparison->variants[i].ratio.low > limit)
            return cli_error(BISECT_BAD, "[%d] is more than %g%% slower", i + 1, percent);
        if (comparison->variants[i].ratio.high > limit)
            unclear = i;
    }
    return unclear ? cli_error(BISECT_SKIP, "cannot tell whether [%d] is more than %g%% slower",
                               unclear + 1, percent)
                   : BISECT_GOOD;
}

/* Returns whether all went well. */
static bool carry_out(struct compare_request *request)
{
    struct comparison *comparison = &request->comparison;
    comparison->progress = request->quiet ? NULL : show_progress;
    int status = compare_run(comparison);
    cli_progress_end();
    bool failed = print_failures(comparison);
    if (!status && request->explain) {
        if (!request->quiet)
            cli_error(0, "profiling");
        status = explain_gaps(comparison, request->out);
    }
    if (status)
        cli_error(0, "%s", status == -EINTR ? "interrupted; the results so far:" : lull_error());
    return !write_results(request) && !status && !failed;
}

int cli_compare(char **args)
{
    static struct compare_request request;
    struct comparison *comparison = &request.comparison;
    cli_compare_parse(&request, args);
    bool well = carry_out(&request);
    if (sample_interruption())
        raise(sample_interruption());
    int status = well ? 0 : CLI_FAILED;
    if (comparison->rule.limit > 0)
        status = well ? bisect_status(comparison) : BISECT_SKIP;
    if (comparison->metric)
        metric_free(&request.metric);
    compare_free(comparison);
    return status;
}
