/* Finding the real function behind a wrapper, even in a library opened with RTLD_LOCAL. */
#include "hook/call.h"

#include "core/imports.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_name(const void *name, const void *call)
{
    return strcmp(name, ((const struct hook_call *)call)->name);
}

struct hook_call *hook_table_find(const struct hook_table *table, const char *name)
{
    if (strncmp(name, table->prefix, strlen(table->prefix)) != 0)
        return NULL;
    if (table->sorted)
        return bsearch(name, table->calls, table->count, sizeof *table->calls, compare_name);
    for (size_t i = 0; i < table->count; i++)
        if (!strcmp(name, table->calls[i].name))
            return &table->calls[i];
    return NULL;
}

static bool is_wrapper(const void *address)
{
    return ll_object_at(address) == ll_object_at((void *)is_wrapper);
}

static void *find_in(const char *path, const char *name)
{
    void *library = path && *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = library ? hook_real_dlsym(library, name) : NULL;
    if (library)
        dlclose(library);
    if (!found)
        dlerror(); /* The program must not be told of Lull's failed look-ups. */
    return found && !is_wrapper(found) ? found : NULL;
}

void *hook_find_beside(const void *address, const char *name)
{
    int saved = errno;
    void *found = find_in(ll_object_at(address), name);
    errno = saved;
    return found;
}

void *hook_find_global(const char *name)
{
    int saved = errno;
    void *found = hook_real_dlsym(RTLD_DEFAULT, name);
    if (!found)
        dlerror();
    errno = saved;
    return found;
}

struct nth_library {
    int skip;
    char path[PATH_MAX];
};

static int copy_nth_path(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct nth_library *nth = context;
    if (nth->skip--)
        return 0;
    snprintf(nth->path, sizeof nth->path, "%s", info->dlpi_name);
    return 1;
}

/* One library at a time, since dlopen must not run inside dl_iterate_phdr. */
static void *find_anywhere(const char *name)
{
    void *found = NULL;
    for (int index = 0; !found; index++) {
        struct nth_library nth = {.skip = index};
        if (!dl_iterate_phdr(copy_nth_path, &nth))
            break;
        found = find_in(nth.path, name);
    }
    return found;
}

static void pin(const void *address)
{
    const char *path = ll_object_at(address);
    if (path && *path && !dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}

void *hook_find(const char *name, const void *caller)
{
    int saved = errno;
    void *found = hook_real_dlsym(RTLD_NEXT, name);
    if (!found) {
        dlerror();
        found = hook_find_beside(caller, name);
    }
    if (!found)
        found = find_anywhere(name);
    if (found)
        pin(found);
    errno = saved;
    return found;
}

void *hook_resolve(struct hook_call *call, const void *caller)
{
    void *found = hook_find(call->name, caller), *earlier = NULL;
    return atomic_compare_exchange_strong(&call->real, &earlier, found) ? found : earlier;
}
