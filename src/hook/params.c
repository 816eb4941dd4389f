/* Reading a call's parameter list, as the tables spell it: "Xname Xname ...". */
#include "hook/params.h"

#include <string.h>

static const char *after(const char *param)
{
    param += strcspn(param, " ");
    return param + (*param == ' ');
}

int hook_param_of_kind(const struct hook_call *call, enum hook_kind kind)
{
    int position = 0;
    for (const char *param = call->params; *param; param = after(param), position++)
        if (*param == (char)kind)
            return position;
    return -1;
}

int hook_param_named(const struct hook_call *call, const char *name)
{
    int position = 0;
    size_t length = strlen(name);
    for (const char *param = call->params; *param; param = after(param), position++)
        if (strcspn(param + 1, " ") == length && !strncmp(param + 1, name, length))
            return position;
    return -1;
}
