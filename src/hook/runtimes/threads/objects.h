/* Looking into a loaded object without the loader's lock, which a constructor may hold while it
 * waits for the very thread that asks. */
#ifndef LULL_HOOK_RUNTIMES_THREADS_OBJECTS_H
#define LULL_HOOK_RUNTIMES_THREADS_OBJECTS_H

#include "base/imports.h"

#include <link.h>

struct object {
    const char *path; /* empty for the program */
    uintptr_t base;
    const Elf64_Phdr *segments;
    int count;
};

struct object object_from(const struct dl_phdr_info *info);

/* The object that holds `address`; `path` is NULL if none does. */
struct object object_at(const void *address);

/* The last part of its path. */
const char *object_name(const struct object *object);

/* The segment that holds `address` and has all of `flags`, or zeros. */
struct ll_code object_segment(const struct object *object, const void *address, unsigned flags);

/* A function that it defines and exports, or zeros. */
struct ll_code object_function(const struct object *object, const char *name);

/* Describes a variable by how the code uses it, since few libraries have a table of their own
 * symbols: it is named within so many bytes of an instruction, and holds a value in a range. */
struct variable_clue {
    unsigned char instruction[2];
    size_t before, after;
    size_t size; /* 4 or 8 */
    uint64_t least, most;
};

/* The one writable variable that fits within `code`; NULL for none or several, and on Arm. */
void *object_variable(const struct object *object, struct ll_code code,
                      const struct variable_clue *clue);

uint64_t variable_read(const void *variable, size_t size);
void variable_write(void *variable, size_t size, uint64_t value);

#endif
