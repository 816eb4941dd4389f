/* Where settings come from: the config file, then the environment. */
#include "engine/config.h"

#include "base/error.h"
#include "base/kept.h"

#include <errno.h>
#include <limits.h>
#include <lull/lull.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static int parse_line(struct ll_settings *settings, char *line)
{
    cut_comment(line);
    line = ll_trim(line);
    if (!*line)
        return 0;
    char *equals = strchr(line, '=');
    if (!equals)
        return ll_fail(EINVAL, "expected 'name = value', not '%.60s'", line);
    *equals = '\0';
    return ll_settings_assign(settings, ll_trim(line), unquote(ll_trim(equals + 1)));
}

int ll_config_parse(struct ll_settings *settings, char *text, const char *source)
{
    struct ll_kept first = {0};
    text += ll_bom_length(text);
    for (int number = 1; *text; number++) {
        char *line = text;
        text += strcspn(text, "\r\n");
        size_t ending = !strncmp(text, "\r\n", 2) ? 2 : *text != '\0';
        *text = '\0';
        text += ending;
        int status = parse_line(settings, line);
        if (status)
            ll_keep(&first, ll_fail(-status, "%s:%d: %s", source, number, lull_error()));
    }
    return ll_kept_status(&first);
}

static int load_file(struct ll_settings *settings, const char *path, bool optional)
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
        status = ll_config_parse(settings, text, path);
    free(text);
    return status;
}

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static int load_chosen_file(struct ll_settings *settings, const char *path)
{
    path = path ? path : variable("LULL_CONFIG");
    if (path)
        return load_file(settings, path, false);
    const char *folder = variable("XDG_CONFIG_HOME"), *home = variable("HOME");
    if (!folder && !home)
        return 0;
    char usual[PATH_MAX];
    snprintf(usual, sizeof usual, "%s%s/lull/config", folder ? folder : home,
             folder ? "" : "/.config");
    return load_file(settings, usual, true);
}

int ll_config_load(struct ll_settings *settings, const char *path)
{
    struct ll_kept first = {0};
    ll_settings_defaults(settings);
    ll_keep(&first, load_chosen_file(settings, path));
    for (int id = 0; id < LL_SETTING_COUNT; id++) {
        const struct ll_setting *setting = &ll_setting_table[id];
        const char *text = variable(setting->variable);
        int status = text ? ll_settings_assign(settings, setting->name, text) : 0;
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
        ll_suggest(&near, "CACHE");
        for (int id = 0; id < LL_SETTING_COUNT; id++)
            ll_suggest(&near, ll_setting_table[id].variable + prefix);
        if (near.best && strcmp(near.best, near.typed) != 0)
            return ll_fail(ENOENT, "%s is not a setting; did you mean LULL_%s?", name, near.best);
    }
    return 0;
}
