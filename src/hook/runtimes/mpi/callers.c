/* Sending each caller to its own library, in a process that holds two with MPI's names.
 *
 * Modules that are opened with RTLD_LOCAL, as Python's are, may each bring one: a serial stand-in
 * beside a real MPI, say. Lull's names come before both. It serves the first real one that is
 * called, and points the imports of every other's callers past itself. */
#include "hook/runtimes/mpi/mpi.h"

#include "base/aside.h"
#include "hook/loader/imports.h"
#include "hook/loader/start.h"

#include <dlfcn.h>
#include <link.h>

enum { MOST_KNOWN = 32 };

struct object {
    uintptr_t address;
    int index; /* in the order of loading; the number of objects if none holds the address */
    struct ll_code span;
};

static int bound_locally; /* so many objects came before the library can have become global */

/* The code that calls the library which Lull serves. */
static struct ll_code known[MOST_KNOWN];
static _Atomic unsigned known_count;

static int check_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct object *object = context;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        struct ll_code span = {info->dlpi_addr + segment->p_vaddr, segment->p_memsz};
        if (segment->p_type == PT_LOAD && object->address - span.start < span.size) {
            object->span = span;
            return 1;
        }
    }
    object->index++;
    return 0;
}

static struct object object_at(const void *address)
{
    struct object object = {.address = (uintptr_t)address, .span = {(uintptr_t)address, 1}};
    dl_iterate_phdr(check_object, &object);
    return object;
}

void mpi_callers_before_start(void)
{
    if (!hook_find_global("PMPI_Get_version"))
        bound_locally = object_at(NULL).index;
}

static bool is_served(const void *function)
{
    static void *_Atomic served;
    void *library = hook_find_beside(function, "PMPI_Init"), *earlier = NULL;
    return library &&
           (atomic_compare_exchange_strong(&served, &earlier, library) || earlier == library);
}

struct binding {
    struct hook_call *row;
    const void *caller;
    struct ll_code span; /* of callers that are bound alike */
    void *other;
};

static void find_binding(void *context)
{
    struct binding *binding = context;
    hook_fill(binding->row);
    const char *name = binding->row->name;
    struct object object = object_at(binding->caller);
    void *global = hook_real_dlsym(RTLD_NEXT, name);
    if (!global)
        dlerror();
    int loaded = global ? object_at(global).index : INT32_MAX;
    binding->span = loaded < hook_start.objects ? (struct ll_code){0, UINTPTR_MAX} : object.span;
    if (loaded < hook_start.objects)
        return;
    /* A module was bound to the global scope as that was when it was loaded. */
    bool globally = loaded < object.index && object.index >= bound_locally;
    void *own = globally ? global : hook_find_beside(binding->caller, name);
    binding->other = own && !is_served(own) ? own : NULL;
    if (binding->other)
        hook_bypass(binding->row, binding->caller, own);
}

void *mpi_other_library(struct mpi_thread *thread, struct hook_call *row, const void *caller)
{
    for (unsigned i = 0; i < known_count && i < MOST_KNOWN; i++) {
        if (ll_code_holds(&known[i], caller)) {
            thread->callers = known[i];
            return NULL;
        }
    }
    struct binding binding = {.row = row, .caller = caller};
    ll_aside(find_binding, &binding);
    if (binding.other)
        return binding.other;
    unsigned slot = known_count++;
    if (slot < MOST_KNOWN)
        ll_code_set(&known[slot], binding.span);
    thread->callers = binding.span;
    return NULL;
}
