/* Finding the real function behind a wrapper, even in a library opened with RTLD_LOCAL. */
#include "hook/loader/call.h"

#include "base/aside.h"
#include "base/imports.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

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

/* The loader needs several KiB of stack, so each search is a chore for ll_aside(). */
struct search {
    const char *name;
    const void *address;
    void *found;
};

static void *search_aside(void (*chore)(void *search), const char *name, const void *address)
{
    struct search search = {.name = name, .address = address};
    ll_aside(chore, &search);
    return search.found;
}

static void search_beside(void *context)
{
    struct search *search = context;
    search->found = find_in(ll_object_at(search->address), search->name);
}

void *hook_find_beside(const void *address, const char *name)
{
    return search_aside(search_beside, name, address);
}

static void search_global(void *context)
{
    struct search *search = context;
    search->found = hook_real_dlsym(RTLD_DEFAULT, search->name);
    if (!search->found)
        dlerror();
}

void *hook_find_global(const char *name)
{
    return search_aside(search_global, name, NULL);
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

static void search_next(void *context)
{
    struct search *search = context;
    search->found = hook_real_dlsym(RTLD_NEXT, search->name);
    if (!search->found) {
        dlerror();
        search_beside(search);
    }
    if (!search->found)
        search->found = find_anywhere(search->name);
    if (search->found)
        pin(search->found);
}

void *hook_find(const char *name, const void *caller)
{
    return search_aside(search_next, name, caller);
}

void *hook_resolve(struct hook_call *call, const void *caller)
{
    hook_fill(call);
    void *found = hook_find(call->name, caller), *earlier = NULL;
    return atomic_compare_exchange_strong(&call->real, &earlier, found) ? found : earlier;
}
