/* Changing what one import of a loaded library leads to. */
#include "remote/loader.h"

#include "core/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

struct binding {
    const char *symbol;
    const void *address;
};

static void rebind(const struct ll_import *import, void *context)
{
    const struct binding *binding = context;
    if (!strcmp(import->name, binding->symbol))
        ll_import_point(import, binding->address);
}

void ll_library_rebind(const struct ll_library *library, const char *symbol, const void *address)
{
    const struct link_map *map;
    if (!dlinfo(library->handle, RTLD_DI_LINKMAP, &map))
        ll_imports_each(map->l_ld, rebind, &(struct binding){symbol, address});
}
