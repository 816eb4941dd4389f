/* Loading communication libraries at run time, so that Lull starts on hosts that lack them. */
#ifndef LULL_REMOTE_LOADER_H
#define LULL_REMOTE_LOADER_H

/* A library's functions are listed once, as LIST(X) with X(name) for each. */
#define LL_DECLARE_FUNCTION(name) __typeof__(name) *name;
/* Needs `functions` and `library` in scope. */
#define LL_FIND_FUNCTION(name) functions->name = ll_library_find(library, #name);

struct ll_library {
    const char *file;
    void *handle;
    const char *missing; /* a symbol that was asked for and not found */
};

/* Returns -ENOTSUP if the file is not there. It is never unloaded. */
int ll_library_open(struct ll_library *library, const char *file);
void *ll_library_find(struct ll_library *library, const char *symbol);

/* Returns -ENOTSUP if a symbol was missing. */
int ll_library_check(const struct ll_library *library);

#endif
