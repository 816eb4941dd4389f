/* Libraries that are loaded at run time. */
#include "support/library.h"

#include <dlfcn.h>
#include <string.h>

bool audit_library_load(const char *const *files, const struct audit_function *functions)
{
    for (; *files; files++) {
        void *library = dlopen(*files, RTLD_NOW | RTLD_LOCAL), *address = library;
        for (const struct audit_function *each = functions; address && each->name; each++)
            if ((address = dlsym(library, each->name)))
                memcpy(each->pointer, &address, sizeof address);
        if (address)
            return true;
        if (library)
            dlclose(library);
    }
    return false;
}
