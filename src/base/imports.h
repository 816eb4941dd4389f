/* The slots through which loaded objects reach each other's symbols, and changing them. */
#ifndef LULL_BASE_IMPORTS_H
#define LULL_BASE_IMPORTS_H

#include <stdbool.h>
#include <stdint.h>

enum ll_import_kind {
    LL_IMPORT_CALL,    /* for calls alone; it may still lead to the dynamic loader */
    LL_IMPORT_ADDRESS, /* also gives the symbol's address */
    LL_IMPORT_DATA,    /* a pointer among the object's data, or another kind of relocation */
};

struct ll_import {
    void **slot;
    const char *name;
    enum ll_import_kind kind;
    bool own;       /* the object defines the symbol, or its stub serves as the symbol's address */
    bool read_only; /* the loader has sealed its page (RELRO) */
};

/* The loader's own string for the object that holds `address`: empty for the program, and NULL for
 * none. dladdr would also search all its symbols, which costs milliseconds as an MPI starts. */
const char *ll_object_at(const void *address);

/* A stretch of machine code; zeros for none. One thread may set it while others ask. */
struct ll_code {
    uintptr_t start, size;
};

static inline void ll_code_set(struct ll_code *code, struct ll_code to)
{
    __atomic_store_n(&code->start, to.start, __ATOMIC_RELAXED);
    __atomic_store_n(&code->size, to.size, __ATOMIC_RELEASE);
}

static inline bool ll_code_holds(const struct ll_code *code, const void *address)
{
    uintptr_t size = __atomic_load_n(&code->size, __ATOMIC_ACQUIRE);
    return (uintptr_t)address - __atomic_load_n(&code->start, __ATOMIC_RELAXED) < size;
}

/* The code of the last loaded object whose file name begins with `name`. */
struct ll_code ll_code_of(const char *name);

/* Visits the imports of the object that holds `address`, or of every object if that is NULL.
 * `visit` runs inside dl_iterate_phdr, so it must not call dlopen. */
void ll_imports_each(const void *address, void (*visit)(const struct ll_import *, void *context),
                     void *context);

/* A run of changes, which starts as zeros. A read-only page stays open until a change on another
 * page, or the end. Two threads must not have a run at once. */
struct ll_import_changes {
    void *open_page;
};

/* Does nothing if the system forbids the change. */
void ll_import_point(struct ll_import_changes *changes, const struct ll_import *import,
                     const void *address);
void ll_import_changes_end(struct ll_import_changes *changes);

/* Has the object that holds `address` call `function` where it calls the outside one `name`.
 * Returns false if it has no such call. */
bool ll_import_redirect(const void *address, const char *name, void *function);

#endif
