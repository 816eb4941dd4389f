/* Walking the relocations of what is loaded: see imports.h. */
#include "base/imports.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
enum { RELOCATION_OF_CALL = R_X86_64_JUMP_SLOT, RELOCATION_OF_ADDRESS = R_X86_64_GLOB_DAT };
#else
enum { RELOCATION_OF_CALL = R_AARCH64_JUMP_SLOT, RELOCATION_OF_ADDRESS = R_AARCH64_GLOB_DAT };
#endif

struct walk {
    uintptr_t address;
    void (*visit)(const struct ll_import *, void *context);
    void *context;
};

struct holder {
    uintptr_t address;
    const char *path;
};

struct object {
    uintptr_t base, sealed_from, sealed_to;
    uintptr_t dynamic[DT_NUM];
    size_t nameless; /* DT_RELA begins with so many that name no symbol: 360,000 in LLVM */
};

static uintptr_t page_of(uintptr_t address)
{
    return address & ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
}

/* The loader has usually made these addresses absolute, but not in a read-only segment. */
static const void *table_at(const struct object *object, int tag)
{
    uintptr_t address = object->dynamic[tag];
    return (const void *)(address < object->base ? address + object->base : address);
}

static void scan(const struct walk *walk, const struct object *object, int tag, int size_tag)
{
    const Elf64_Rela *relocations = table_at(object, tag);
    const Elf64_Sym *symbols = table_at(object, DT_SYMTAB);
    const char *names = table_at(object, DT_STRTAB);
    size_t count = object->dynamic[size_tag] / sizeof *relocations;
    for (size_t i = tag == DT_RELA ? object->nameless : 0; i < count; i++) {
        if (!ELF64_R_SYM(relocations[i].r_info))
            continue;
        unsigned type = ELF64_R_TYPE(relocations[i].r_info);
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        uintptr_t slot = object->base + relocations[i].r_offset;
        struct ll_import import = {
            .slot = (void **)slot,
            .name = names + symbol->st_name,
            .kind = type == RELOCATION_OF_CALL      ? LL_IMPORT_CALL
                    : type == RELOCATION_OF_ADDRESS ? LL_IMPORT_ADDRESS
                                                    : LL_IMPORT_DATA,
            .own = symbol->st_shndx != SHN_UNDEF || symbol->st_value,
            .read_only = slot >= object->sealed_from && slot < object->sealed_to,
        };
        walk->visit(&import, walk->context);
    }
}

static bool holds(const struct dl_phdr_info *info, uintptr_t address)
{
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

static int check_holder(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct holder *holder = context;
    if (holds(info, holder->address))
        holder->path = info->dlpi_name;
    return holder->path != NULL;
}

const char *ll_object_at(const void *address)
{
    struct holder holder = {.address = (uintptr_t)address};
    dl_iterate_phdr(check_holder, &holder);
    return holder.path;
}

struct named {
    const char *name;
    struct ll_code code;
};

static int check_name(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct named *named = context;
    if (strncmp(basename(info->dlpi_name), named->name, strlen(named->name)) != 0)
        return 0;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            named->code = (struct ll_code){info->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    }
    return 0;
}

struct ll_code ll_code_of(const char *name)
{
    struct named named = {.name = name};
    dl_iterate_phdr(check_name, &named);
    return named.code;
}

static int visit_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct walk *walk = context;
    if (walk->address && !holds(info, walk->address))
        return 0;
    struct object object = {.base = info->dlpi_addr};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        uintptr_t start = object.base + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO) {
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
    scan(walk, &object, DT_RELA, DT_RELASZ);
    scan(walk, &object, DT_JMPREL, DT_PLTRELSZ);
    return 0;
}

void ll_imports_each(const void *address, void (*visit)(const struct ll_import *, void *context),
                     void *context)
{
    dl_iterate_phdr(visit_object, &(struct walk){(uintptr_t)address, visit, context});
}

void ll_import_changes_end(struct ll_import_changes *changes)
{
    if (changes->open_page)
        mprotect(changes->open_page, 1, PROT_READ);
    changes->open_page = NULL;
}

void ll_import_point(struct ll_import_changes *changes, const struct ll_import *import,
                     const void *address)
{
    void *page = (void *)page_of((uintptr_t)import->slot);
    if (import->read_only && page != changes->open_page) {
        ll_import_changes_end(changes);
        if (mprotect(page, 1, PROT_READ | PROT_WRITE))
            return;
        changes->open_page = page;
    }
    *import->slot = (void *)address;
}

struct redirection {
    const char *name;
    void *function;
    struct ll_import_changes changes;
    bool found;
};

static void redirect_import(const struct ll_import *import, void *context)
{
    struct redirection *to = context;
    if (import->kind != LL_IMPORT_DATA && !import->own && !strcmp(import->name, to->name)) {
        ll_import_point(&to->changes, import, to->function);
        to->found = true;
    }
}

bool ll_import_redirect(const void *address, const char *name, void *function)
{
    struct redirection to = {.name = name, .function = function};
    ll_imports_each(address, redirect_import, &to);
    ll_import_changes_end(&to.changes);
    return to.found;
}
