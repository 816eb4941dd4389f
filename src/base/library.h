/* Libraries that are opened at run time, so that Lull starts on hosts that lack them.
 * None is ever unloaded. */
#ifndef LULL_BASE_LIBRARY_H
#define LULL_BASE_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

enum ll_library_scope {
    LL_LIBRARY_PRIVATE, /* the program does not see it, and symbols come from it alone */
    /* As if the program were linked with it: the library's plug-ins find its symbols, and the
     * program's own copy of a variable, or a profiler's wrapper, comes before the library's. */
    LL_LIBRARY_GLOBAL,
};

struct ll_library {
    const char *file;
    enum ll_library_scope scope;
    void *handle;
    const char *missing; /* the first symbol that was needed and not found */
};

/* Returns -ENOTSUP, with the loader's reason. */
int ll_library_load(struct ll_library *library, const char *file, enum ll_library_scope scope);

/* NULL for a missing symbol. Ask for all, then call ll_library_status() once. */
void *ll_library_symbol(struct ll_library *library, const char *name);

/* Returns -ENOTSUP if a symbol was missing. */
int ll_library_status(const struct ll_library *library);

struct ll_symbol {
    const char *name;
    void *slot; /* the address of a function pointer */
    bool optional;
};

/* The three steps above, for a private library and a table of its functions. */
int ll_library_fill(const char *file, const struct ll_symbol *symbols, size_t count);

#endif
