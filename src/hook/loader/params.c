/* Reading a call's parameter list, as the tables spell it: "Xname Xname ...". */
#include "hook/loader/params.h"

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

__attribute__((noinline)) void hook_find_layout(struct hook_call *call)
{
    struct hook_layout *layout = &call->layout;
    layout->dest = (int8_t)hook_param_of_kind(call, HOOK_DEST);
    layout->source = (int8_t)hook_param_of_kind(call, HOOK_SOURCE);
    layout->comm = (int8_t)hook_param_of_kind(call, HOOK_COMM);
    layout->window = (int8_t)hook_param_of_kind(call, HOOK_WINDOW);
    layout->count = (int8_t)hook_param_of_kind(call, HOOK_COUNT);
    layout->long_count = (int8_t)hook_param_of_kind(call, HOOK_LONG_COUNT);
    layout->bytes = (int8_t)hook_param_of_kind(call, HOOK_BYTES);
    layout->blocking = (int8_t)hook_param_named(call, "blocking");
    call->has_layout = true;
}
