/* Rewriting the import tables of what is loaded: see imports.h. */
#include "hook/loader/imports.h"

#include "base/imports.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_IMPORTS = 4096 };

struct match {
    struct ll_import import;
    struct hook_call *call;
};

struct search {
    const struct hook_runtime *runtime;
    struct hook_call *only;
    size_t count;
    struct match found[MOST_IMPORTS];
};

static void collect(const struct ll_import *import, void *context)
{
    struct search *search = context;
    if (import->kind == LL_IMPORT_DATA || import->own || search->count == MOST_IMPORTS)
        return;
    struct hook_call *call =
        search->only ? search->only : hook_runtime_find(search->runtime, import->name);
    if (search->only ? !strcmp(call->name, import->name) : call && call->unexported)
        search->found[search->count++] = (struct match){*import, call};
}

/* Finds the runtime's unexported calls everywhere, or `only` one call in the object that holds
 * `caller`. They are acted on afterwards, as that may need dlopen. The caller frees the result. */
static struct search *find_imports(const struct hook_runtime *runtime, struct hook_call *only,
                                   const void *caller)
{
    struct search *search = malloc(sizeof *search);
    if (search) {
        search->runtime = runtime;
        search->only = only;
        search->count = 0;
        ll_imports_each(caller, collect, search);
    }
    return search;
}

static void find_real(struct hook_call *call, const void *inside)
{
    if (!call->real) {
        void *global = hook_find_global(call->name);
        call->real = global ? global : hook_find_beside(inside, call->name);
    }
}

void hook_redirect_imports(const struct hook_runtime *runtime, const void *inside)
{
    struct search *search = find_imports(runtime, NULL, NULL);
    size_t count = search ? search->count : 0;
    /* The look-ups come first, so that no page is open while they wait for the loader. */
    for (size_t i = 0; i < count; i++)
        find_real(search->found[i].call, inside);
    struct ll_import_changes changes = {0};
    for (size_t i = 0; i < count; i++) {
        const struct ll_import *import = &search->found[i].import;
        const struct hook_call *call = search->found[i].call;
        if (call->real && (import->kind == LL_IMPORT_CALL || *import->slot == call->real))
            ll_import_point(&changes, import, call->wrapper);
    }
    ll_import_changes_end(&changes);
    free(search);
}

void hook_bypass(struct hook_call *call, const void *caller, const void *target)
{
    /* Two threads must not seal a page under each other. */
    static atomic_flag busy = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&busy))
        return;
    int saved = errno;
    struct search *search = find_imports(NULL, call, caller);
    struct ll_import_changes changes = {0};
    for (size_t i = 0; search && i < search->count; i++) {
        const struct ll_import *import = &search->found[i].import;
        if (import->kind == LL_IMPORT_CALL && *import->slot == call->wrapper)
            ll_import_point(&changes, import, target);
    }
    ll_import_changes_end(&changes);
    free(search);
    errno = saved;
    atomic_flag_clear(&busy);
}
