/* Rewriting the import tables of what is loaded: see imports.h. */
#include "hook/imports.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
enum { RELOCATION_OF_CALL = R_X86_64_JUMP_SLOT, RELOCATION_OF_ADDRESS = R_X86_64_GLOB_DAT };
#else
enum { RELOCATION_OF_CALL = R_AARCH64_JUMP_SLOT, RELOCATION_OF_ADDRESS = R_AARCH64_GLOB_DAT };
#endif
enum { MOST_IMPORTS = 4096 };

struct import {
    void **slot;
    struct hook_call *call;
    bool lazy;      /* the slot may still lead to the dynamic loader */
    bool read_only; /* its page has been sealed (RELRO) */
};

struct search {
    const struct hook_table *table;
    const void *caller; /* look only in the object that holds it, and at exported calls too */
    size_t count;
    struct import found[MOST_IMPORTS];
};

struct object {
    word base, sealed_from, sealed_to;
    word dynamic[DT_NUM];
    size_t nameless; /* DT_RELA begins with so many that name no symbol: 360,000 in LLVM */
};

static word page_of(word address)
{
    return address & ~((word)sysconf(_SC_PAGESIZE) - 1);
}

/* The loader has usually made these addresses absolute, but not in a read-only segment. */
static const void *table_at(const struct object *object, int tag)
{
    word address = object->dynamic[tag];
    return (const void *)(address < object->base ? address + object->base : address);
}

static void scan(struct search *search, const struct object *object, int tag, int size_tag)
{
    const Elf64_Rela *relocations = table_at(object, tag);
    const Elf64_Sym *symbols = table_at(object, DT_SYMTAB);
    const char *names = table_at(object, DT_STRTAB);
    size_t count = object->dynamic[size_tag] / sizeof *relocations;
    for (size_t i = tag == DT_RELA ? object->nameless : 0; i < count; i++) {
        unsigned type = ELF64_R_TYPE(relocations[i].r_info);
        if (type != RELOCATION_OF_CALL && type != RELOCATION_OF_ADDRESS)
            continue;
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        /* With a value, the program's own stub serves as the function's address: leave that. */
        if (symbol->st_shndx != SHN_UNDEF || symbol->st_value || search->count == MOST_IMPORTS)
            continue;
        struct hook_call *call = hook_table_find(search->table, names + symbol->st_name);
        word slot = object->base + relocations[i].r_offset;
        if (call && (call->unexported || search->caller))
            search->found[search->count++] =
                (struct import){(void **)slot, call, type == RELOCATION_OF_CALL,
                                slot >= object->sealed_from && slot < object->sealed_to};
    }
}

static int visit(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    bool wanted = !search->caller;
    struct object object = {.base = info->dlpi_addr};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        word start = object.base + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            wanted |= (word)search->caller - start < segment->p_memsz;
        } else if (segment->p_type == PT_GNU_RELRO) {
            object.sealed_from = page_of(start);
            object.sealed_to = page_of(start + segment->p_memsz);
        } else if (segment->p_type == PT_DYNAMIC) {
            for (const Elf64_Dyn *entry = (const void *)start; entry->d_tag != DT_NULL; entry++)
                if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
                    object.dynamic[entry->d_tag] = entry->d_un.d_val;
                else if (entry->d_tag == DT_RELACOUNT)
                    object.nameless = entry->d_un.d_val;
        }
    }
    if (wanted) {
        scan(search, &object, DT_RELA, DT_RELASZ);
        scan(search, &object, DT_JMPREL, DT_PLTRELSZ);
    }
    return 0;
}

/* In two passes, since dlopen must not run inside dl_iterate_phdr. The caller frees the result. */
static struct search *find_imports(const struct hook_table *table, const void *caller)
{
    struct search *search = malloc(sizeof *search);
    if (search) {
        search->table = table;
        search->caller = caller;
        search->count = 0;
        dl_iterate_phdr(visit, search);
    }
    return search;
}

static void point(const struct import *import, void *function)
{
    void *page = (void *)page_of((word)import->slot);
    if (import->read_only && mprotect(page, 1, PROT_READ | PROT_WRITE))
        return;
    *import->slot = function;
    if (import->read_only)
        mprotect(page, 1, PROT_READ);
}

static void redirect(const struct import *import, const void *inside)
{
    struct hook_call *call = import->call;
    if (!call->real) {
        void *global = hook_find_global(call->name);
        call->real = global ? global : hook_find_beside(inside, call->name);
    }
    if (call->real && (import->lazy || *import->slot == call->real))
        point(import, call->wrapper);
}

void hook_redirect_imports(const struct hook_table *table, const void *inside)
{
    struct search *search = find_imports(table, NULL);
    for (size_t i = 0; search && i < search->count; i++)
        redirect(&search->found[i], inside);
    free(search);
}

void hook_bypass(struct hook_call *call, const void *caller)
{
    /* Two threads must not seal a page under each other. */
    static atomic_flag busy = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&busy))
        return;
    int saved = errno;
    struct search *search = find_imports(&(struct hook_table){call->name, call, 1}, caller);
    /* Only a lazy slot is for calls alone. The others also give the function's address. */
    for (size_t i = 0; search && i < search->count; i++)
        if (search->found[i].lazy && *search->found[i].slot == call->wrapper)
            point(&search->found[i], call->real);
    free(search);
    errno = saved;
    atomic_flag_clear(&busy);
}
