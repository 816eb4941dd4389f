/* Filling a table of function pointers from a library that is opened at run time. */
#include "device/symbols.h"

#include "core/error.h"

#include <dlfcn.h>
#include <lull/lull.h>
#include <stdio.h>
#include <string.h>

int ll_symbols_load(const char *library, const struct ll_symbol *symbols, size_t count)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        return ll_fail(ENODEV, "%s", dlerror());
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(handle, symbols[i].name);
        if (!function && !symbols[i].optional)
            return ll_fail(ENODEV, "%s is too old: it lacks %s", library, symbols[i].name);
        memcpy(symbols[i].slot, &function, sizeof function);
    }
    return 0;
}

void ll_outcome_keep(struct ll_outcome *outcome, int status)
{
    outcome->status = status;
    if (status < 0)
        snprintf(outcome->message, sizeof outcome->message, "%s", lull_error());
}

int ll_outcome_repeat(const struct ll_outcome *outcome)
{
    return outcome->status < 0 ? ll_fail(-outcome->status, "%s", outcome->message)
                               : outcome->status;
}
