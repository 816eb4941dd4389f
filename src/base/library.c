/* Libraries that are opened at run time. */
#include "base/library.h"

#include "base/clock.h"
#include "base/error.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>

/* libfabric, and so MPI, brings in the PSM libraries, which take signals over as they load. */
static void *open_globally(const char *file)
{
    static const int taken[] = {SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGABRT};
    struct sigaction actions[LL_COUNT(taken)];
    for (size_t i = 0; i < LL_COUNT(taken); i++)
        sigaction(taken[i], NULL, &actions[i]);
    void *handle = dlopen(file, RTLD_NOW | RTLD_GLOBAL);
    for (size_t i = 0; i < LL_COUNT(taken); i++)
        sigaction(taken[i], &actions[i], NULL);
    return handle;
}

int ll_library_load(struct ll_library *library, const char *file, enum ll_library_scope scope)
{
    void *handle =
        scope == LL_LIBRARY_GLOBAL ? open_globally(file) : dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    *library = (struct ll_library){.file = file, .scope = scope, .handle = handle};
    return handle ? 0 : ll_fail(ENOTSUP, "cannot load %s", dlerror());
}

static void *look_up(const struct ll_library *library, const char *name)
{
    return dlsym(library->scope == LL_LIBRARY_GLOBAL ? RTLD_DEFAULT : library->handle, name);
}

void *ll_library_symbol(struct ll_library *library, const char *name)
{
    void *found = look_up(library, name);
    if (!found && !library->missing)
        library->missing = name;
    return found;
}

int ll_library_status(const struct ll_library *library)
{
    return library->missing ? ll_fail(ENOTSUP, "%s lacks %s", library->file, library->missing) : 0;
}

int ll_library_fill(const char *file, const struct ll_symbol *symbols, size_t count)
{
    struct ll_library library;
    int status = ll_library_load(&library, file, LL_LIBRARY_PRIVATE);
    if (status)
        return status;
    for (const struct ll_symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        void *function = symbol->optional ? look_up(&library, symbol->name)
                                          : ll_library_symbol(&library, symbol->name);
        memcpy(symbol->slot, &function, sizeof function);
    }
    return ll_library_status(&library);
}
