/* Where settings come from: the site's file, the user's, then the environment. */
#include "engine/config.h"

#include "base/error.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <lull/lull.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SITE_FILE "/etc/lull/config"

static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || (text[0] != '"' && text[0] != '\'') || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

/* A '#' starts a comment, except within a value in quotes, such as a folder's name. */
static void cut_comment(char *line)
{
    char *rest = line + strcspn(line, "#=");
    if (*rest == '=') {
        rest += 1 + strspn(rest + 1, " \t");
        char *closing = *rest == '"' || *rest == '\'' ? strchr(rest + 1, *rest) : NULL;
        rest = closing ? closing : rest;
    }
    rest[strcspn(rest, "#")] = '\0';
}

/* Where a file's reader stands. */
struct reader {
    struct ll_config *config;
    enum ll_source source;
    bool in_rule, applies;
};

static bool matches(const struct ll_program *program, const char *pattern)
{
    return !fnmatch(pattern, program->name, FNM_CASEFOLD) ||
           !fnmatch(pattern, program->file, FNM_CASEFOLD);
}

/* The lines under a broken heading apply to no program, rather than to all. */
static int parse_heading(struct reader *reader, char *line)
{
    size_t last = strlen(line) - 1;
    reader->in_rule = true;
    reader->applies = false;
    if (*line != '[' || line[last] != ']' || strspn(line + 1, ", \t") == last - 1)
        return ll_fail(EINVAL, "expected '[PROGRAM...]', not '%.60s'", line);
    if (strchr(line, '/'))
        return ll_fail(EINVAL, "name programs without their folders, not as in '%.60s'", line);
    line[last] = '\0';
    for (char *rest = line + 1, *pattern; (pattern = strsep(&rest, ", \t"));)
        reader->applies |= *pattern && matches(&reader->config->program, unquote(pattern));
    return 0;
}

int ll_config_assign(struct ll_config *config, enum ll_setting_id id, const char *text,
                     enum ll_source source)
{
    int status = ll_settings_assign(&config->settings, ll_setting_table[id].name, text);
    if (!status)
        config->source[id] = source;
    return status;
}

static int parse_setting(struct reader *reader, const char *name, const char *text)
{
    int64_t value = 0;
    int id = ll_setting_find(name), status = id < 0 ? id : ll_setting_parse(id, text, &value);
    if (status)
        return status;
    if (id == LL_SET_LEDGER && value && *text != '/')
        return ll_fail(EINVAL, "ledger must start with '/' in a file, unlike '%.60s'", text);
    if ((id == LL_SET_OUT || id == LL_SET_LEDGER) && (*text == '~' || strchr(text, '$')))
        return ll_fail(EINVAL, "no shell reads this file, so spell out the folder '%.60s'", text);
    if (reader->in_rule && reader->source == LL_FROM_USER)
        reader->config->in_users_rule[id] = true;
    return reader->applies ? ll_config_assign(reader->config, id, text, reader->source) : 0;
}

static int parse_line(struct reader *reader, char *line)
{
    cut_comment(line);
    line = ll_trim(line);
    if (!*line)
        return 0;
    char *equals = strchr(line, '=');
    if (*line == '[' || (!equals && line[strlen(line) - 1] == ']'))
        return parse_heading(reader, line);
    if (!equals)
        return ll_fail(EINVAL, "expected 'name = value', not '%.60s'", line);
    *equals = '\0';
    return parse_setting(reader, ll_trim(line), unquote(ll_trim(equals + 1)));
}

int ll_config_parse(struct ll_config *config, char *text, const char *path, enum ll_source source)
{
    struct reader reader = {config, source, .applies = true};
    struct ll_kept first = {0};
    text += ll_bom_length(text);
    for (int number = 1; *text; number++) {
        char *line = text;
        text += strcspn(text, "\r\n");
        size_t ending = !strncmp(text, "\r\n", 2) ? 2 : *text != '\0';
        *text = '\0';
        text += ending;
        int status = parse_line(&reader, line);
        if (status)
            ll_keep(&first, ll_fail(-status, "%s:%d: %s", path, number, lull_error()));
    }
    return ll_kept_status(&first);
}

static int load_file(struct ll_config *config, const char *path, enum ll_source source,
                     bool optional)
{
    char *text = malloc(LL_CONFIG_MAX_BYTES + 2);
    if (!text)
        return ll_fail(ENOMEM, "no memory to read %s", path);
    ssize_t size = ll_read_text(path, text, LL_CONFIG_MAX_BYTES + 2);
    int status;
    if (optional && (size == -ENOENT || size == -ENOTDIR || size == -EACCES))
        status = 0;
    else if (size < 0)
        status = ll_fail((int)-size, "cannot read %s: %s", path, strerror((int)-size));
    else if (size > LL_CONFIG_MAX_BYTES)
        status = ll_fail(EFBIG, "%s is larger than a config file may be (64 KiB)", path);
    else if (strlen(text) != (size_t)size)
        status = ll_fail(EINVAL, "%s is not plain text; save it as UTF-8", path);
    else
        status = ll_config_parse(config, text, path, source);
    free(text);
    return status;
}

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static int load_site_file(struct ll_config *config)
{
    const char *chosen = variable(LL_SITE_VARIABLE), *path = chosen ? chosen : SITE_FILE;
    struct stat file;
    bool there = stat(path, &file) == 0;
    if (there && S_ISFIFO(file.st_mode)) /* Opening it would hold up every job. */
        return ll_fail(EINVAL, "%s is a pipe, not a file", path);
    return there || chosen ? load_file(config, path, LL_FROM_SITE, false) : 0;
}

static int load_users_file(struct ll_config *config, const char *path)
{
    config->chosen_file = path ? path : variable(LL_CONFIG_VARIABLE);
    if (config->chosen_file)
        return load_file(config, config->chosen_file, LL_FROM_USER, false);
    const char *folder = variable("XDG_CONFIG_HOME"), *home = variable("HOME");
    if (!folder && !home)
        return 0;
    char usual[PATH_MAX];
    snprintf(usual, sizeof usual, "%s%s/lull/config", folder ? folder : home,
             folder ? "" : "/.config");
    return load_file(config, usual, LL_FROM_USER, true);
}

void ll_config_start(struct ll_config *config, struct ll_program program)
{
    *config = (struct ll_config){.program = program};
    ll_settings_defaults(&config->settings);
}

int ll_config_load(struct ll_config *config, struct ll_program program, const char *path)
{
    struct ll_kept first = {0};
    ll_config_start(config, program);
    ll_keep(&config->site_fault, load_site_file(config));
    ll_keep(&first, load_users_file(config, path));
    for (int id = 0; id < LL_SETTING_COUNT; id++) {
        const struct ll_setting *setting = &ll_setting_table[id];
        /* An empty text is a value: it takes back what a file gave. */
        const char *text = setting->type == LL_TYPE_TEXT ? secure_getenv(setting->variable)
                                                         : variable(setting->variable);
        int status = text ? ll_config_assign(config, id, text, LL_FROM_VARIABLE) : 0;
        if (status)
            ll_keep(&first, ll_fail(-status, "%s: %s", setting->variable, lull_error()));
    }
    return ll_kept_status(&first);
}

int ll_config_check_spelling(void)
{
    const size_t prefix = strlen("LULL_");
    for (char **entry = environ; entry && *entry; entry++) {
        if (strncmp(*entry, "LULL_", prefix) != 0)
            continue;
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        struct ll_suggestion near = {.typed = name + prefix};
        ll_suggest(&near, "CONFIG");
        ll_suggest(&near, "SITE_CONFIG");
        ll_suggest(&near, "CACHE");
        for (int id = 0; id < LL_SETTING_COUNT; id++)
            ll_suggest(&near, ll_setting_table[id].variable + prefix);
        if (near.best && strcmp(near.best, near.typed) != 0)
            return ll_fail(ENOENT, "%s is not a setting; did you mean LULL_%s?", name, near.best);
    }
    return 0;
}
