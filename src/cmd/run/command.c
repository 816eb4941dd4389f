/* `lull run`. */
#include "cmd/common/cli.h"

#include "base/store.h"
#include "cmd/common/children/paths.h"
#include "cmd/run/folder.h"
#include "cmd/run/run.h"
#include "engine/config.h"
#include "engine/job/launcher.h"
#include "engine/job/ledger/account.h"

#include <errno.h>
#include <lull/lull.h>
#include <stdio.h>

enum { OPTION_CONFIG = LL_SETTING_COUNT, OPTION_COUNT, CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

static const char usage[] =
    "Usage: lull run [OPTION...] -- COMMAND [ARGUMENT...]\n\n"
    "Runs COMMAND so that its CUDA, OpenCL, MPI and OpenSHMEM waits and its thread pools give\n"
    "their cores back, and ends as it does. It may stand before the MPI launcher or after it.\n\n"
    "Each setting is also a variable (LULL_MAX_SLEEP=10ms) and a line of the config file\n"
    "(max-sleep = 10ms). A flag beats a variable, which beats the file, which beats\n"
    "the site's file, /etc/lull/config.\n";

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

/* Once for each host, where a launcher has started many. */
static void warn(const struct ll_config *config, const char *what, const char *why)
{
    if (!config->settings.value[LL_SET_QUIET] && ll_local_rank() <= 0)
        cli_error(0, "%s: %s", what, why);
}

/* Only a flag is sure to be meant for this one run: a variable or a file may be the whole site's.
 */
static int claim_out(struct ll_config *config)
{
    char folder[PATH_MAX];
    int status = ll_folder_claim(ll_setting_text(LL_SET_OUT), folder);
    status =
        status ? status : ll_config_assign(config, LL_SET_OUT, folder, config->source[LL_SET_OUT]);
    if (status && config->source[LL_SET_OUT] == LL_FROM_FLAG)
        return status;
    if (status) {
        cli_error(0, "running the command unrecorded: %s", lull_error());
        ll_config_assign(config, LL_SET_TRACE, "off", LL_FROM_FLAG);
    }
    return ll_config_assign(config, LL_SET_OUT, status ? "" : folder, LL_FROM_FLAG);
}

/* The job's processes may start in other folders. */
static void anchor_ledger(struct ll_config *config)
{
    char folder[PATH_MAX];
    if (ll_absolute_path(ll_setting_text(LL_SET_LEDGER), folder))
        ll_config_assign(config, LL_SET_LEDGER, folder, config->source[LL_SET_LEDGER]);
    ll_account_make_folder(config);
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

    struct ll_config config;
    char path[PATH_MAX];
    const char *command = *parser.args;
    if (ll_config_load(&config, ll_program_at(ll_path_of_command(command, path) ? command : path),
                       given[OPTION_CONFIG]))
        cli_bad_usage(&parser, "%s", lull_error());
    for (int id = 0; id < LL_SETTING_COUNT; id++)
        if (given[id] && ll_config_assign(&config, id, given[id], LL_FROM_FLAG))
            cli_bad_usage(&parser, "--%s", lull_error());
    if (config.site_fault.status)
        warn(&config, "passing over a fault in the site's settings", config.site_fault.message);
    if (ll_config_check_spelling())
        cli_error(0, "%s", lull_error());

    const _Atomic int64_t *value = config.settings.value;
    if (value[LL_SET_TRACE] && !value[LL_SET_OUT] && config.source[LL_SET_TRACE] != LL_FROM_SITE)
        cli_bad_usage(&parser, "--trace needs --out, to have somewhere to keep the timeline");
    if (value[LL_SET_OUT] && claim_out(&config))
        return cli_error(CLI_BAD_USAGE, "%s", lull_error());
    if (value[LL_SET_LEDGER] && !value[LL_SET_DISABLE])
        anchor_ledger(&config);

    int status = ll_run(&config, parser.args);
    return cli_error(status == -ENOENT ? NOT_FOUND : CANNOT_EXECUTE, "%s", lull_error());
}
