/* Loading communication libraries at run time. */
#include "remote/loader.h"

#include "core/clock.h"
#include "core/error.h"

#include <dlfcn.h>
#include <signal.h>

/* libfabric brings in the PSM libraries, which take these signals over as they load. */
static const int taken_signals[] = {SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGABRT};

int ll_library_open(struct ll_library *library, const char *file)
{
    struct sigaction actions[LL_COUNT(taken_signals)];
    for (size_t i = 0; i < LL_COUNT(actions); i++)
        sigaction(taken_signals[i], NULL, &actions[i]);
    /* Global, because these libraries' plug-ins expect to find their symbols. */
    *library = (struct ll_library){.file = file, .handle = dlopen(file, RTLD_NOW | RTLD_GLOBAL)};
    for (size_t i = 0; i < LL_COUNT(actions); i++)
        sigaction(taken_signals[i], &actions[i], NULL);
    return library->handle ? 0 : ll_fail(ENOTSUP, "cannot load %s", dlerror());
}

void *ll_library_find(struct ll_library *library, const char *symbol)
{
    /* Found as the linker would: a program's own copy of a variable, or a profiler's wrapper,
     * comes before the library's. */
    void *found = dlsym(RTLD_DEFAULT, symbol);
    if (!found)
        library->missing = symbol;
    return found;
}

int ll_library_check(const struct ll_library *library)
{
    return library->missing ? ll_fail(ENOTSUP, "%s lacks %s", library->file, library->missing) : 0;
}
