/* The one table of settings. Each row is a flag, a LULL_* variable and a config line. */
#include "engine/settings.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/sleep.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char *const modes[] = {"auto", "spin", "yield", "sleep", "block", "off", NULL};
static const char *const bindings[] = {"none", "gpu", NULL};
/* Off, then on, in each spelling. */
static const char *const switches[] = {"off", "on", "0", "1", "no", "yes", "false", "true", NULL};

static const char *const loops[] = {"off", "on", "always", NULL};

const struct ll_setting ll_setting_table[LL_SETTING_COUNT] = {
    [LL_SET_WAIT] = {"wait", "LULL_WAIT", LL_TYPE_CHOICE, true, LL_MODE_AUTO, 0, modes,
                     "auto, spin, yield, sleep, block or off", "how to wait"},
    [LL_SET_BUDGET] = {"budget", "LULL_BUDGET", LL_TYPE_SHARE, true, LL_PPM / 200, LL_PPM / 2, NULL,
                       "a percentage from 0% to 50%", "share of wall time that sleeping may add"},
    [LL_SET_MAX_SLEEP] = {"max-sleep", "LULL_MAX_SLEEP", LL_TYPE_TIME, true, LL_FOREVER, LL_FOREVER,
                          NULL, "a time from 0 up with its unit (ns, us, ms, s), or unlimited",
                          "most sleep in one wait; the rest is spun"},
    [LL_SET_MAX_NAP] = {"max-nap", "LULL_MAX_NAP", LL_TYPE_TIME, true, LL_FOREVER, LL_FOREVER, NULL,
                        "a time from 0 up with its unit (ns, us, ms, s), or unlimited",
                        "longest single sleep; short ones keep the core warm"},
    [LL_SET_FIXED_SLEEP] = {"fixed-sleep", "LULL_FIXED_SLEEP", LL_TYPE_TIME, true, 0, 60 * LL_S,
                            NULL, "a time from 0 to 60s with its unit (ns, us, ms, s)",
                            "sleep exactly this long in each wait, then spin"},
    [LL_SET_SLEEP_CALL] = {"sleep-call", "LULL_SLEEP_CALL", LL_TYPE_CHOICE, true, LL_SLEEP_AUTO, 0,
                           ll_sleep_call_names,
                           "auto, nanosleep, usleep, select, poll, futex or busy",
                           "the call that sleeps; busy is a loop of equal length"},
    [LL_SET_GUARD] = {"guard", "LULL_GUARD", LL_TYPE_SWITCH, true, 1, 0, switches, "on or off",
                      "test whether sleeping slows the program, and limit it"},
    [LL_SET_POLL_LOOPS] = {"poll-loops", "LULL_POLL_LOOPS", LL_TYPE_CHOICE, true, LL_LOOPS_PROVED,
                           0, loops, "on, always or off",
                           "sleep in polling loops that are shown to be idle, or in all"},
    [LL_SET_QUIET] = {"quiet", "LULL_QUIET", LL_TYPE_SWITCH, false, 0, 0, switches, "on or off",
                      "print no summary"},
    [LL_SET_BIND] = {"bind", "LULL_BIND", LL_TYPE_CHOICE, false, 0, 0, bindings, "none or gpu",
                     "pin the command to the cores near its GPU"},
    [LL_SET_OUT] = {"out", "LULL_OUT", LL_TYPE_TEXT, false, 0, 0, NULL,
                    "a path of under 1000 bytes",
                    "record a profile into this folder, for 'lull report'"},
    [LL_SET_TRACE] = {"trace", "LULL_TRACE", LL_TYPE_SWITCH, false, 0, 0, switches, "on or off",
                      "with --out, keep a timeline of the calls"},
    [LL_SET_TRACE_LIMIT] = {"trace-limit", "LULL_TRACE_LIMIT", LL_TYPE_NUMBER, false, 64, 65536,
                            NULL, "a number of MiB from 1 to 65536",
                            "MiB of timeline for each process"},
    [LL_SET_LOG_CALLS] = {"log-calls", "LULL_LOG_CALLS", LL_TYPE_SWITCH, false, 0, 0, switches,
                          "on or off",
                          "write a line for each call, into --out or to standard error"},
    [LL_SET_LOG_NAMES] = {"log-names", "LULL_LOG_NAMES", LL_TYPE_TEXT, false, 0, 0, NULL,
                          "patterns of under 1000 bytes in all",
                          "log these calls only, as in 'MPI_*send,MPI_Wait*'"},
    [LL_SET_LOG_RANKS] = {"log-ranks", "LULL_LOG_RANKS", LL_TYPE_TEXT, false, 0, 0, NULL,
                          "a list of ranks such as 0,4-7", "log these ranks only, as in '0,4-7'"},
    [LL_SET_SPREAD] = {"spread", "LULL_SPREAD", LL_TYPE_SWITCH, true, 1, 0, switches, "on or off",
                       "even out ranks that outnumber their cores"},
    [LL_SET_LEDGER] = {"ledger", "LULL_LEDGER", LL_TYPE_TEXT, false, 0, 0, NULL,
                       "a path of under 1000 bytes, or off",
                       "leave a record of the job in this folder, for 'lull savings'"},
    [LL_SET_DISABLE] = {"disable", "LULL_DISABLE", LL_TYPE_SWITCH, false, 0, 0, switches,
                        "on or off", "leave the program alone, and keep no record of it"},
};

static char texts[LL_SETTING_COUNT][LL_LONGEST_TEXT];

const char *ll_setting_text(enum ll_setting_id id)
{
    return texts[id];
}

void ll_settings_defaults(struct ll_settings *settings)
{
    for (int id = 0; id < LL_SETTING_COUNT; id++)
        settings->value[id] = ll_setting_table[id].initial;
}

void ll_settings_obey_disable(struct ll_settings *settings)
{
    static const enum ll_setting_id acts[] = {LL_SET_SPREAD, LL_SET_BIND,      LL_SET_OUT,
                                              LL_SET_TRACE,  LL_SET_LOG_CALLS, LL_SET_LEDGER};
    if (!settings->value[LL_SET_DISABLE])
        return;
    settings->value[LL_SET_WAIT] = LL_MODE_OFF;
    for (size_t i = 0; i < LL_COUNT(acts); i++)
        settings->value[acts[i]] = 0;
}

int ll_setting_find(const char *name)
{
    struct ll_suggestion near = {.typed = name};
    for (int id = 0; id < LL_SETTING_COUNT; id++) {
        if (ll_same_name(name, ll_setting_table[id].name))
            return id;
        ll_suggest(&near, ll_setting_table[id].name);
    }
    if (near.best)
        return ll_fail(ENOENT, "unknown setting '%.60s'; did you mean '%s'?", name, near.best);
    return ll_fail(ENOENT, "unknown setting '%.60s'; 'lull run --help' lists them", name);
}

static bool parse(const struct ll_setting *setting, const char *text, int64_t *value)
{
    double share;
    switch (setting->type) {
    case LL_TYPE_CHOICE:
    case LL_TYPE_SWITCH:
        for (int i = 0; setting->choices[i]; i++) {
            if (ll_same_name(text, setting->choices[i])) {
                *value = setting->type == LL_TYPE_SWITCH ? i % 2 : i;
                return true;
            }
        }
        /* Its "off" and "on" have a switch's other spellings too. */
        return setting->choices == loops && parse(&ll_setting_table[LL_SET_GUARD], text, value);
    case LL_TYPE_NUMBER:
        return ll_parse_integer(text, 1, setting->highest, value);
    case LL_TYPE_TEXT:
        if (setting == &ll_setting_table[LL_SET_LEDGER] &&
            parse(&ll_setting_table[LL_SET_GUARD], text, value))
            return !*value; /* "off" in any spelling; "on" names no folder */
        *value = *text != '\0';
        return strlen(text) < LL_LONGEST_TEXT && (setting != &ll_setting_table[LL_SET_LOG_RANKS] ||
                                                  !*text || ll_ranks_contain(text, 0) >= 0);
    case LL_TYPE_TIME:
        *value = LL_FOREVER;
        return (ll_same_name(text, "unlimited") || ll_parse_time(text, value)) &&
               *value <= setting->highest;
    case LL_TYPE_SHARE:
        if (!ll_parse_percent(text, &share) || share * LL_PPM > (double)setting->highest)
            return false;
        *value = (int64_t)(share * LL_PPM + 0.5); // NOLINT(bugprone-incorrect-roundings): >= 0
        return true;
    }
    return false;
}

int ll_setting_parse(enum ll_setting_id id, const char *text, int64_t *value)
{
    const struct ll_setting *setting = &ll_setting_table[id];
    int64_t parsed;
    if (!parse(setting, text, &parsed))
        return ll_fail(EINVAL, "%s must be %s, not '%.60s'", setting->name, setting->range, text);
    *value = parsed;
    return 0;
}

struct ll_label ll_setting_label(enum ll_setting_id id, int64_t value)
{
    const struct ll_setting *setting = &ll_setting_table[id];
    struct ll_label label = {"unlimited"};
    long long n = value;
    if (setting->choices)
        snprintf(label.text, sizeof label.text, "%s", setting->choices[value]);
    else if (setting->type == LL_TYPE_NUMBER || setting->type == LL_TYPE_TEXT)
        snprintf(label.text, sizeof label.text, "%lld", n);
    else if (setting->type == LL_TYPE_SHARE)
        snprintf(label.text, sizeof label.text, "%g%%", (double)value * 100 / LL_PPM);
    else if (value == LL_FOREVER)
        return label;
    else if (value % LL_MS == 0)
        snprintf(label.text, sizeof label.text, "%lldms", n / LL_MS);
    else if (value % LL_US == 0)
        snprintf(label.text, sizeof label.text, "%lldus", n / LL_US);
    else
        snprintf(label.text, sizeof label.text, "%lldns", n);
    return label;
}

int ll_settings_assign(struct ll_settings *settings, const char *name, const char *text)
{
    int id = ll_setting_find(name);
    if (id < 0)
        return id;
    int64_t value = 0;
    int status = ll_setting_parse(id, text, &value);
    if (!status && ll_setting_table[id].type == LL_TYPE_TEXT)
        memmove(texts[id], value ? text : "", value ? strlen(text) + 1 : 1);
    if (!status)
        settings->value[id] = value;
    return status;
}
