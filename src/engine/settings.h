/* The one table of settings. Each row is a flag, a LULL_* variable and a config line. */
#ifndef LULL_ENGINE_SETTINGS_H
#define LULL_ENGINE_SETTINGS_H

#include "base/text.h"

/* `lull set` writes these by number into running programs: only ever append. */
enum ll_setting_id {
    LL_SET_WAIT,
    LL_SET_BUDGET,
    LL_SET_MAX_SLEEP,
    LL_SET_MAX_NAP,
    LL_SET_FIXED_SLEEP,
    LL_SET_SLEEP_CALL,
    LL_SET_GUARD,
    LL_SET_POLL_LOOPS,
    LL_SET_QUIET,
    LL_SET_BIND,
    LL_SET_OUT,
    LL_SET_TRACE,
    LL_SET_TRACE_LIMIT,
    LL_SET_LOG_CALLS,
    LL_SET_LOG_NAMES,
    LL_SET_LOG_RANKS,
    LL_SET_SPREAD,
    LL_SET_LEDGER,
    LL_SET_DISABLE,
    LL_SETTING_COUNT
};

enum ll_mode {
    LL_MODE_AUTO,
    LL_MODE_SPIN,
    LL_MODE_YIELD,
    LL_MODE_SLEEP,
    LL_MODE_BLOCK,
    LL_MODE_OFF
};

enum ll_poll_loops { LL_LOOPS_OFF, LL_LOOPS_PROVED, LL_LOOPS_ALWAYS };

enum ll_setting_type {
    LL_TYPE_CHOICE, /* the index of a word in `choices` */
    LL_TYPE_SWITCH, /* 0 or 1 */
    LL_TYPE_TIME,   /* nanoseconds */
    LL_TYPE_SHARE,  /* parts per million */
    LL_TYPE_NUMBER, /* from 1 */
    LL_TYPE_TEXT,   /* 1 if there is any; see ll_setting_text() */
};
enum { LL_PPM = 1000000, LL_LONGEST_TEXT = 1000 };

struct ll_setting {
    const char *name;
    const char *variable;
    enum ll_setting_type type;
    bool live; /* can change in a running program */
    int64_t initial, highest;
    const char *const *choices;
    const char *range; /* the valid values, in words */
    const char *help;
};
extern const struct ll_setting ll_setting_table[LL_SETTING_COUNT];

/* Atomic because another thread, or `lull set`, may write while waits read. */
struct ll_settings {
    _Atomic int64_t value[LL_SETTING_COUNT];
};

void ll_settings_defaults(struct ll_settings *settings);

/* If `disable` is on, turns off all that would touch the program or record it. */
void ll_settings_obey_disable(struct ll_settings *settings);

/* Returns the setting's id, or -ENOENT with a suggestion in lull_error(). */
int ll_setting_find(const char *name);

/* Returns 0, or -EINVAL with the valid range in lull_error(). */
int ll_setting_parse(enum ll_setting_id id, const char *text, int64_t *value);

/* Text that ll_setting_parse() reads back as the same value. */
struct ll_label ll_setting_label(enum ll_setting_id id, int64_t value);

/* The text that this process last assigned to a setting of LL_TYPE_TEXT. */
const char *ll_setting_text(enum ll_setting_id id);

int ll_settings_assign(struct ll_settings *settings, const char *name, const char *text);

#endif
