/* Changing what one import of a loaded library leads to. */
#include "lib/remote/loader.h"

#include "base/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

struct binding {
    const char *symbol;
    const void *address;
    struct ll_import_changes changes;
};

static void rebind(const struct ll_import *import, void *context)
{
    struct binding *binding = context;
    if (!strcmp(import->name, binding->symbol))
        ll_import_point(&binding->changes, import, binding->address);
}

void ll_library_rebind(const struct ll_library *library, const char *symbol, const void *address)
{
    const struct link_map *map;
    struct binding binding = {.symbol = symbol, .address = address};
    if (!dlinfo(library->handle, RTLD_DI_LINKMAP, &map))
        ll_imports_each(map->l_ld, rebind, &binding);
    ll_import_changes_end(&binding.changes);
}
