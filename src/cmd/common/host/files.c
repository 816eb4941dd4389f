/* Reading the small files of /proc and /sys. */
#include "cmd/common/host/files.h"

#include "base/text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define FORMAT_PATH(name, format)               \
    char name[PATH_MAX];                        \
    va_list args;                               \
    va_start(args, format);                     \
    vsnprintf(name, sizeof name, format, args); \
    va_end(args)

static bool read_trimmed(const char *path, char *text, size_t size)
{
    ll_read_text(path, text, size);
    const char *start = ll_trim(text + ll_bom_length(text));
    memmove(text, start, strlen(start) + 1);
    return *text;
}

bool ll_file_text(char *text, size_t size, const char *path, ...)
{
    FORMAT_PATH(name, path);
    return read_trimmed(name, text, size);
}

int64_t ll_file_number(const char *path, ...)
{
    FORMAT_PATH(name, path);
    char text[32];
    int64_t value = 0;
    bool read = read_trimmed(name, text, sizeof text);
    return read && ll_parse_integer(text, 0, INT64_MAX / 4, &value) ? value : -1;
}

bool ll_file_exists(const char *path, ...)
{
    FORMAT_PATH(name, path);
    return access(name, F_OK) == 0;
}

const char *ll_field(const char *text, const char *key, char *value, size_t size)
{
    size_t length = strlen(key);
    *value = '\0';
    while (*text) {
        const char *line = text + strspn(text, " \t#"), *end = strchrnul(line, '\n');
        text = *end ? end + 1 : end;
        if (strncasecmp(line, key, length) != 0 || line[length] != ':')
            continue;
        line += length + 1;
        line += strspn(line, " \t");
        while (end > line && strchr(" \t\r", end[-1]))
            end--;
        snprintf(value, size, "%.*s", (int)(end - line), line);
        return text;
    }
    return NULL;
}
