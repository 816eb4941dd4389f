/* Binding to communication libraries at run time, so that Lull starts on hosts that lack them. */
#ifndef LULL_LIB_REMOTE_LOADER_H
#define LULL_LIB_REMOTE_LOADER_H

#include "base/library.h"

/* A library's functions are listed once, as LIST(X) with X(name) for each. */
#define LL_DECLARE_FUNCTION(name) __typeof__(name) *name;
/* Needs `functions` and `library` in scope. */
#define LL_FIND_FUNCTION(name) functions->name = ll_library_symbol(library, #name);

/* Makes the library itself, and no other, find `symbol` at `address`. Does nothing if the library
 * does not import it, or if the system forbids the change. */
void ll_library_rebind(const struct ll_library *library, const char *symbol, const void *address);

#endif
