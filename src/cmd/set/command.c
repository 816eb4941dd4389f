/* `lull set`. */
#include "cmd/common/cli.h"

#include "cmd/common/control.h"

#include <limits.h>
#include <lull/lull.h>
#include <stdio.h>
#include <string.h>

static const char usage[] =
    "Usage: lull set PID NAME=VALUE...\n\n"
    "Changes settings of a program of yours that is running under Lull or links it, as in\n"
    "'lull set 4242 wait=spin'. The PID of a process that waits changes that process; the PID\n"
    "of 'lull run' or of the launcher changes the whole job on this host.\n"
    "'lull run --help' lists the settings.\n";

static int parse_change(const struct cli_parser *parser, char *text, int64_t values[])
{
    char *equals = strchr(text, '=');
    if (!equals)
        cli_bad_usage(parser, "expected NAME=VALUE, not '%.60s'", text);
    *equals = '\0';
    int id = ll_setting_find(text);
    if (id < 0 || ll_setting_parse(id, equals + 1, &values[id]))
        cli_bad_usage(parser, "%s", lull_error());
    if (!ll_setting_table[id].live)
        cli_bad_usage(parser, "%s cannot change while a program runs", ll_setting_table[id].name);
    return id;
}

int cli_set(char **args)
{
    static const struct cli_option none[] = {{0}};
    struct cli_parser parser = {.command = "set", .usage = usage, .options = none, .args = args};
    int64_t pid = 0, values[LL_SETTING_COUNT];
    bool changed[LL_SETTING_COUNT] = {false}, any = false;
    for (; cli_next(&parser) == CLI_OPERAND; parser.args++) {
        if (pid)
            any = changed[parse_change(&parser, *parser.args, values)] = true;
        else if (!ll_parse_integer(*parser.args, 1, INT_MAX, &pid))
            cli_bad_usage(&parser, "'%.60s' is not a process id", *parser.args);
    }
    if (!any)
        cli_bad_usage(&parser, "give a process id and at least one NAME=VALUE");

    struct ll_target target;
    if (ll_target_open(&target, (int)pid))
        return cli_error(CLI_FAILED, "%s", lull_error());
    for (int id = 0; id < LL_SETTING_COUNT; id++) {
        if (!changed[id])
            continue;
        int count = ll_target_set(&target, id, values[id]);
        printf("%s=%s in %d process%s%s\n", ll_setting_table[id].name,
               ll_setting_label(id, values[id]).text, count, count == 1 ? "" : "es",
               target.process ? "" : ", and in any that join the job later");
    }
    return 0;
}
