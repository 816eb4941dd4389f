/* Libraries that are loaded at run time, so that a host which lacks one can still do the rest. */
#ifndef AUDIT_SUPPORT_LIBRARY_H
#define AUDIT_SUPPORT_LIBRARY_H

#include <stdbool.h>

struct audit_function {
    const char *name;
    void *pointer; /* to the function pointer that is to be filled in */
};

/* Takes the first of the files that has all the functions, for good. Both lists end in NULL. */
bool audit_library_load(const char *const *files, const struct audit_function *functions);

#endif
