/* Starting the preloaded library: see start.h. */
#include "hook/loader/start.h"

#include "base/aside.h"
#include "base/imports.h"
#include "hook/loader/call.h"

#include <dlfcn.h>
#include <link.h>

HOOK_WARM struct hook_start hook_start;

/* All that is missed of the compiler's start files. The library is never unloaded. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((used)) void *const __dso_handle;

__attribute__((constructor)) static void note_start(void)
{
    hook_start.errors = ll_file_identity(STDERR_FILENO);
    for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next)
        hook_start.objects++;
}

enum { MOST_IMPORTS = 512 };

struct own_imports {
    int count;
    struct ll_import import[MOST_IMPORTS];
};

static void collect(const struct ll_import *import, void *context)
{
    struct own_imports *all = context;
    if (import->kind == LL_IMPORT_CALL && !import->read_only && all->count < MOST_IMPORTS)
        all->import[all->count++] = *import;
}

/* Left to the loader, each function's first call would take 3 KiB of the caller's stack. */
void ll_aside_first(void)
{
    struct own_imports all = {0};
    ll_imports_each((void *)collect, collect, &all);
    for (int i = 0; i < all.count; i++) {
        void *function = hook_real_dlsym(RTLD_DEFAULT, all.import[i].name);
        if (function)
            __atomic_store_n(all.import[i].slot, function, __ATOMIC_RELAXED);
        else
            dlerror();
    }
}
