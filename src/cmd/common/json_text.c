/* Text from outside, as a JSON string. */
#include "cmd/common/json_text.h"

#include <stdlib.h>
#include <string.h>

json_t *ll_json_text(const char *text)
{
    json_t *string = json_string(text);
    char *copy = string ? NULL : strdup(text);
    if (!copy)
        return string;
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c > 127)
            *c = '?';
    string = json_string(copy);
    free(copy);
    return string;
}
