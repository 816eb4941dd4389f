/* Making the variants of a comparison from commands and variables. */
#include "cmd/compare/variants.h"

#include "base/error.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int too_many(void)
{
    return ll_fail(E2BIG, "that makes more than %d variants", COMPARE_MOST_VARIANTS);
}

int variants_add_command(struct comparison *comparison, const char *command)
{
    if (!command[strspn(command, " \t\r\n")])
        return ll_fail(EINVAL, "command %d is empty", comparison->count + 1);
    if (comparison->count == COMPARE_MOST_VARIANTS)
        return too_many();
    comparison->variants[comparison->count++].command = command;
    return 0;
}

/* `text` is a name, or "NAME=VALUE". */
static bool sets(const struct variant *variant, const char *text)
{
    size_t length = strcspn(text, "=");
    for (int i = 0; i < variant->setting_count; i++)
        if (!strncmp(variant->settings[i].name, text, length) && !variant->settings[i].name[length])
            return true;
    return false;
}

static bool is_variable_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '_')
            return false;
    return *name && !isdigit((unsigned char)*name);
}

/* Like strsep at commas, but "\," is a comma within the value. */
static char *next_value(char **list)
{
    char *value = *list, *in = value, *out = value;
    for (; *in && *in != ','; in++) {
        in += in[0] == '\\' && in[1] == ',';
        *out++ = *in;
    }
    *list = *in ? in + 1 : NULL;
    *out = '\0';
    return ll_trim(value);
}

int variants_vary(struct comparison *comparison, char *sweep)
{
    char *list = strchr(sweep, '=');
    if (!list)
        return ll_fail(EINVAL, "--vary takes NAME=A,B, not '%.60s'", sweep);
    *list++ = '\0';
    const char *name = ll_trim(sweep), *values[COMPARE_MOST_VARIANTS];
    if (!is_variable_name(name))
        return ll_fail(EINVAL, "--vary: '%.60s' is not the name of a variable", name);
    if (sets(&comparison->variants[0], name))
        return ll_fail(EINVAL, "--vary names %.60s twice", name);
    int count = 0;
    while (list) {
        if ((count + 1) * comparison->count > COMPARE_MOST_VARIANTS)
            return too_many();
        values[count++] = next_value(&list);
    }
    comparison->count *= count;
    for (int i = comparison->count - 1; i >= 0; i--) {
        struct variant variant = comparison->variants[i / count];
        variant.settings[variant.setting_count++] = (struct setting){name, values[i % count]};
        comparison->variants[i] = variant;
    }
    return 0;
}

int variants_add_setting(struct comparison *comparison, struct setting setting)
{
    if (comparison->count == COMPARE_MOST_VARIANTS)
        return too_many();
    const char *present = getenv(setting.name);
    if (sets(&comparison->variants[0], setting.name) ||
        (present && !strcmp(present, setting.value)))
        return 0;
    struct variant *variant = &comparison->variants[comparison->count++];
    *variant = comparison->variants[0];
    variant->settings[variant->setting_count++] = setting;
    return 0;
}

char **variant_environment(const struct variant *variant)
{
    size_t slots = (size_t)variant->setting_count + 1, bytes = 0;
    for (char **entry = environ; *entry; entry++)
        slots++;
    for (int i = 0; i < variant->setting_count; i++)
        bytes += strlen(variant->settings[i].name) + strlen(variant->settings[i].value) + 2;
    char **list = malloc(slots * sizeof *list + bytes);
    if (!list)
        return NULL;
    char **next = list, *text = (char *)(list + slots);
    for (char **entry = environ; *entry; entry++)
        if (!sets(variant, *entry))
            *next++ = *entry;
    for (int i = 0; i < variant->setting_count; i++) {
        if (*variant->settings[i].value) {
            *next++ = text;
            text +=
                sprintf(text, "%s=%s", variant->settings[i].name, variant->settings[i].value) + 1;
        }
    }
    *next = NULL;
    return list;
}
