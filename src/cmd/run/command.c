/* `lull run`. */
#include "cmd/common/cli.h"

#include "cmd/run/folder.h"
#include "cmd/run/run.h"
#include "engine/config.h"

#include <errno.h>
#include <lull/lull.h>
#include <stdio.h>

enum { OPTION_CONFIG = LL_SETTING_COUNT, OPTION_COUNT, CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

static const char usage[] =
    "Usage: lull run [OPTION...] -- COMMAND [ARGUMENT...]\n\n"
    "Runs COMMAND so that its CUDA, OpenCL, MPI and OpenSHMEM waits give their core back, and\n"
    "ends as it does. It may stand before the MPI launcher or after it.\n\n"
    "Each setting is also a variable (LULL_MAX_SLEEP=10ms) and a line of the config file\n"
    "(max-sleep = 10ms). A flag beats a variable, which beats the file.\n";

static const struct cli_option *options(void)
{
    static const char *const value_names[] = {
        [LL_TYPE_CHOICE] = "WORD",   [LL_TYPE_SWITCH] = "on|off", [LL_TYPE_TIME] = "TIME",
        [LL_TYPE_SHARE] = "PERCENT", [LL_TYPE_NUMBER] = "N",      [LL_TYPE_TEXT] = "TEXT"};
    static char help[LL_SETTING_COUNT][256];
    static struct cli_option table[OPTION_COUNT + 1] = {
        [OPTION_CONFIG] = {"config", "FILE", "the config file (default: ~/.config/lull/config)"}};
    for (int id = 0; id < LL_SETTING_COUNT; id++) {
        const struct ll_setting *setting = &ll_setting_table[id];
        bool bare = setting->type == LL_TYPE_SWITCH && !setting->initial;
        bool listed = setting->type == LL_TYPE_CHOICE;
        snprintf(help[id], sizeof help[id], "%s (default: %s)%s%s", setting->help,
                 ll_setting_label(id, setting->initial).text, listed ? "\n" : "",
                 listed ? setting->range : "");
        table[id] =
            (struct cli_option){setting->name, bare ? NULL : value_names[setting->type],
                                bare || setting->type == LL_TYPE_TEXT ? setting->help : help[id]};
    }
    return table;
}

int cli_run(char **args)
{
    struct cli_parser parser = {
        .command = "run", .usage = usage, .options = options(), .args = args, .switches = true};
    const char *given[OPTION_COUNT] = {NULL};
    for (int index; (index = cli_next(&parser)) >= 0;)
        given[index] = parser.value ? parser.value : "on";
    if (!*parser.args)
        cli_bad_usage(&parser, "there is no command to run");

    struct ll_settings settings;
    if (ll_config_load(&settings, given[OPTION_CONFIG]))
        cli_bad_usage(&parser, "%s", lull_error());
    for (int id = 0; id < LL_SETTING_COUNT; id++)
        if (given[id] && ll_settings_assign(&settings, ll_setting_table[id].name, given[id]))
            cli_bad_usage(&parser, "--%s", lull_error());
    if (ll_config_check_spelling())
        cli_error(0, "%s", lull_error());

    char folder[PATH_MAX];
    if (settings.value[LL_SET_TRACE] && !settings.value[LL_SET_OUT])
        cli_bad_usage(&parser, "--trace needs --out, to have somewhere to keep the timeline");
    if (settings.value[LL_SET_OUT] && (ll_folder_claim(ll_setting_text(LL_SET_OUT), folder) ||
                                       ll_settings_assign(&settings, "out", folder)))
        return cli_error(CLI_BAD_USAGE, "%s", lull_error());

    int status = ll_run(&settings, parser.args);
    return cli_error(status == -ENOENT ? NOT_FOUND : CANNOT_EXECUTE, "%s", lull_error());
}
