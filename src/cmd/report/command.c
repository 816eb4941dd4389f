/* `lull report`. */
#include "cmd/common/cli.h"

#include "base/error.h"
#include "cmd/common/output.h"
#include "cmd/report/render.h"

#include <lull/lull.h>
#include <sys/stat.h>

enum { JSON, HTML, PERFETTO, ARGUMENTS, OPTION_COUNT };
static const struct cli_option options[] = {
    [JSON] = {"json", NULL, "print everything as JSON"},
    [HTML] = {"html", "FILE", "write one self-contained page"},
    [PERFETTO] = {"perfetto", "FILE",
                  "write the timeline of a run made with --trace, for Perfetto"},
    [ARGUMENTS] = {"arguments", NULL,
                   "show the command's arguments and every recorded variable's value,\n"
                   "which may hold secrets"},
    {0},
};
static const char usage[] =
    "Usage: lull report FOLDER [LATER_FOLDER] [OPTION...]\n\n"
    "Says where the time went in a run that 'lull run --out FOLDER' recorded.\n"
    "With two folders, it ranks what changed from the first to the second.\n";

static int write_file(const char *path, const struct ll_run_data *run,
                      int (*render)(FILE *, const struct ll_run_data *))
{
    if (!path)
        return 0;
    if (profile_has_suffix(path))
        return ll_fail(EINVAL, "%s is the name of a profile; choose another", path);
    FILE *out;
    int status = cli_output_open(path, &out);
    if (status)
        return status;
    status = render(out, run);
    int closed = cli_output_close(path, out);
    return closed ? closed : status;
}

static int report_one(const struct ll_run_data *run, const char *const chosen[OPTION_COUNT])
{
    if (chosen[PERFETTO] && !run->events)
        return ll_fail(ENOENT, "%s holds no timeline; record it with --trace", run->folder);
    if (chosen[JSON])
        ll_render_json(stdout, run);
    else if (!chosen[HTML] && !chosen[PERFETTO])
        ll_render_text(stdout, run);
    int status = write_file(chosen[HTML], run, ll_render_html);
    return status ? status : write_file(chosen[PERFETTO], run, ll_render_perfetto);
}

int cli_report(char **args)
{
    struct cli_parser parser = {
        .command = "report", .usage = usage, .options = options, .args = args};
    const char *folders[2] = {NULL}, *chosen[OPTION_COUNT] = {NULL};
    for (int index; (index = cli_next(&parser)) != CLI_END;) {
        if (index != CLI_OPERAND)
            chosen[index] = parser.value ? parser.value : "";
        else if (folders[1])
            cli_bad_usage(&parser, "give one folder or two");
        else
            folders[folders[0] != NULL] = *parser.args++;
    }
    if (!folders[0])
        cli_bad_usage(&parser, "name the folder that 'lull run --out' recorded into");
    if (folders[1] && (chosen[HTML] || chosen[PERFETTO]))
        cli_bad_usage(&parser, "--html and --perfetto take one folder");

    struct ll_run_data run, later = {0};
    int status = ll_run_read(&run, folders[0]);
    if (!status && folders[1])
        status = ll_run_read(&later, folders[1]);
    run.shows_arguments = later.shows_arguments = chosen[ARGUMENTS];
    if (chosen[ARGUMENTS])
        umask(S_IRWXG | S_IRWXO);
    if (!status && !folders[1])
        status = report_one(&run, chosen);
    else if (!status)
        (chosen[JSON] ? ll_render_json_changes : ll_render_text_changes)(stdout, &run, &later);
    ll_run_free(&run);
    ll_run_free(&later);
    return status ? cli_error(CLI_FAILED, "%s", lull_error()) : 0;
}
