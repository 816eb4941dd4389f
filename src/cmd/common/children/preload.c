/* Keeping a site's preloaded Lull out of this process's children. */
#include "cmd/common/children/preload.h"

#include "cmd/common/list.h"

#include <string.h>

void ll_preload_drop_hook(void)
{
    const char *old = getenv("LD_PRELOAD");
    if (!old || !strstr(old, LL_HOOK_LIBRARY))
        return;
    char *list = ll_or_die(strdup(old)), *kept = ll_or_die(calloc(strlen(old) + 2, 1)), *end = kept;
    for (char *rest = list, *item; (item = strsep(&rest, " :"));)
        if (*item && strcmp(basename(item), LL_HOOK_LIBRARY) != 0)
            end = stpcpy(stpcpy(end, ":"), item);
    setenv("LD_PRELOAD", kept + 1, 1);
    free(kept);
    free(list);
}
