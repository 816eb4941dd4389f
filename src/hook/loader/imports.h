/* Rewriting the import tables of what is loaded, above all to hook calls that Lull must not export.
 *
 * Programs such as mpi4py test a weak reference to learn whether their MPI has a newer function.
 * An exported wrapper would always answer yes. */
#ifndef LULL_HOOK_LOADER_IMPORTS_H
#define LULL_HOOK_LOADER_IMPORTS_H

#include "hook/loader/runtime.h"

/* Points imports of the runtime's unexported calls at their wrappers, where the real one exists
 * beside `inside`. Libraries that are loaded later keep calling the real ones. */
void hook_redirect_imports(const struct hook_runtime *runtime, const void *inside);

/* Lets the object that holds `caller` call `target` directly from now on. Keeps errno. */
void hook_bypass(struct hook_call *call, const void *caller, const void *target);

#endif
