/* Comma-separated lists of names. */
#include "cmd/common/host/names.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* A backslash in UCX_TLS only says that the name after it is no alias. */
#define SEPARATORS ",; \t\r\n\\"

bool ll_names_next(const char **list, char name[LL_NAME_SIZE])
{
    *list += strspn(*list, SEPARATORS);
    size_t length = strcspn(*list, SEPARATORS);
    snprintf(name, LL_NAME_SIZE, "%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

bool ll_names_meet(const char *a, const char *b)
{
    char one[LL_NAME_SIZE], other[LL_NAME_SIZE];
    while (ll_names_next(&a, one))
        for (const char *rest = b; ll_names_next(&rest, other);)
            if (!strcasecmp(one, other))
                return true;
    return false;
}

void ll_names_add(char list[LL_NAMES_SIZE], const char *name)
{
    size_t used = strlen(list);
    if (*name && used + strlen(name) + 2 <= LL_NAMES_SIZE && !ll_names_meet(list, name))
        snprintf(list + used, LL_NAMES_SIZE - used, "%s%s", used ? "," : "", name);
}

bool ll_filter_admits(const char *filter, const char *aliases)
{
    if (!filter || !*filter)
        return true;
    return *filter == '^' ? !ll_names_meet(filter + 1, aliases) : ll_names_meet(filter, aliases);
}
