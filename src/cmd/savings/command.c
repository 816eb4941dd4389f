/* `lull savings`. */
#include "cmd/common/cli.h"

#include "cmd/common/json.h"
#include "cmd/common/output.h"
#include "cmd/savings/show.h"

#include <lull/lull.h>
#include <string.h>
#include <sys/stat.h>

enum { JSON, HTML, OPTION_COUNT };
static const struct cli_option options[] = {
    [JSON] = {"json", NULL, "print everything as JSON"},
    [HTML] = {"html", "FILE", "write one self-contained page with plots"},
    {0},
};
static const char usage[] =
    "Usage: lull savings FOLDER [--json | --html FILE]\n\n"
    "Adds up the ledger that 'lull run --ledger FOLDER' or a site's config file keeps: the CPU\n"
    "time that jobs used and saved, by day, user and program, and the programs that still spin\n"
    "most. A damaged record is named and passed over.\n";

static void warn(const struct savings *savings, const char *folder)
{
    LL_EACH (fault, savings->faults) {
        if (fault->line)
            cli_error(0, "passing over %s:%lld: %s", fault->file, (long long)fault->line,
                      fault->why);
        else
            cli_error(0, "passing over %s: %s", fault->file, fault->why);
    }
    if (savings->fault_count > SAVINGS_MOST_FAULTS)
        cli_error(0, "and over %lld more", (long long)savings->fault_count - SAVINGS_MOST_FAULTS);
    if (savings->unguarded)
        cli_error(0, "users can remove each other's files from %s; 'chmod +t' on it ends that",
                  folder);
}

static bool holds_records(const char *path)
{
    char start[sizeof LL_RECORD_MARK];
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
           ll_read_text(path, start, sizeof start) > 0 && !strcmp(start, LL_RECORD_MARK);
}

/* The page says who ran what, as the records do, so it is as private as they are. */
static int write_page(const struct savings *savings, const char *path)
{
    FILE *out;
    umask(S_IRWXG | S_IRWXO);
    int status = cli_output_open(path, &out);
    if (!status) {
        savings_write_page(out, savings);
        status = cli_output_close(path, out);
    }
    return status ? cli_error(CLI_FAILED, "%s", lull_error()) : 0;
}

int cli_savings(char **args)
{
    struct cli_parser parser = {
        .command = "savings", .usage = usage, .options = options, .args = args};
    const char *folder = NULL, *chosen[OPTION_COUNT] = {NULL};
    for (int index; (index = cli_next(&parser)) != CLI_END;) {
        if (index != CLI_OPERAND)
            chosen[index] = parser.value ? parser.value : "";
        else if (folder)
            cli_bad_usage(&parser, "give one folder");
        else
            folder = *parser.args++;
    }
    if (!folder)
        cli_bad_usage(&parser, "name the ledger's folder");
    if (chosen[HTML] && holds_records(chosen[HTML]))
        cli_bad_usage(&parser, "the page would overwrite the records in %s", chosen[HTML]);

    struct savings savings = {0};
    if (savings_read(&savings, folder))
        return cli_error(CLI_FAILED, "%s", lull_error());
    savings_finish(&savings);
    warn(&savings, folder);
    int status = chosen[HTML] ? write_page(&savings, chosen[HTML]) : 0;
    if (chosen[JSON])
        status |= cli_json_print(savings_json(&savings));
    else if (!chosen[HTML])
        savings_print(stdout, &savings);
    savings_free(&savings);
    return status;
}
