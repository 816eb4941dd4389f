/* Finding the runtimes' rows by name, and numbering them. */
#include "hook/loader/runtime.h"

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>

const struct hook_runtime *hook_runtime_of(const struct hook_call *call)
{
    const struct hook_runtime *const *runtime = hook_runtimes;
    while (*runtime && (word)call - (word)(*runtime)->calls >= (*runtime)->count * sizeof *call)
        runtime++;
    return *runtime;
}

static size_t distinct_calls(const struct hook_runtime *runtime)
{
    return runtime->count - runtime->second_names;
}

static size_t first_id(const struct hook_runtime *wanted)
{
    size_t id = 1;
    for (const struct hook_runtime *const *runtime = hook_runtimes; *runtime != wanted; runtime++)
        id += distinct_calls(*runtime);
    return id;
}

size_t hook_id_limit(void)
{
    return first_id(NULL);
}

const char *hook_first_name(const struct hook_call *call)
{
    const struct hook_runtime *runtime = hook_runtime_of(call);
    return runtime->calls[call->id - first_id(runtime)].name;
}

/* The first row's id is set last, and so tells that all is done. */
void hook_fill(const struct hook_call *call)
{
    const struct hook_runtime *runtime = hook_runtime_of(call);
    if (!runtime || __atomic_load_n(&runtime->calls->id, __ATOMIC_ACQUIRE))
        return;
    runtime->fill();
    size_t first = first_id(runtime), distinct = distinct_calls(runtime);
    for (size_t i = runtime->count; i--;)
        __atomic_store_n(&runtime->calls[i].id,
                         (uint16_t)(first + (i < distinct ? i : i - distinct)), __ATOMIC_RELEASE);
}

static int compare_name(const void *name, const void *call)
{
    return strcmp(name, ((const struct hook_call *)call)->name);
}

static bool may_have(const struct hook_runtime *runtime, const char *name)
{
    for (size_t i = 0; i < LL_COUNT(runtime->prefixes) && runtime->prefixes[i]; i++)
        if (!strncmp(name, runtime->prefixes[i], strlen(runtime->prefixes[i])))
            return true;
    return false;
}

struct hook_call *hook_runtime_find(const struct hook_runtime *runtime, const char *name)
{
    if (!may_have(runtime, name))
        return NULL;
    hook_fill(runtime->calls);
    if (runtime->sorted)
        return bsearch(name, runtime->calls, runtime->count, sizeof *runtime->calls, compare_name);
    for (size_t i = 0; i < runtime->count; i++)
        if (!strcmp(name, runtime->calls[i].name))
            return &runtime->calls[i];
    return NULL;
}

struct hook_call *hook_call_named(const char *name)
{
    struct hook_call *call = NULL;
    for (const struct hook_runtime *const *runtime = hook_runtimes; !call && *runtime; runtime++)
        call = hook_runtime_find(*runtime, name);
    return call;
}
