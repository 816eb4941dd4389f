/* Telling Open MPI's OpenSHMEM where the program's data ends.
 *
 * It registers every writable mapping below the symbol _end, and crashes past 32 of them. In a
 * program that is linked with it, that is the program's _end. Loaded later, it finds its own, above
 * every other library. So its import of the symbol is pointed where the linker would have. */
#include "remote/shmem/symmetric.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

struct layout {
    const struct link_map *library;
    uintptr_t program_end;
    uintptr_t sealed_from, sealed_to; /* what the loader has made read-only in the library */
};

static uintptr_t page_of(uintptr_t address)
{
    return address - address % (uintptr_t)sysconf(_SC_PAGESIZE);
}

/* The program is visited first. */
static int visit(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct layout *layout = context;
    bool is_program = !layout->program_end;
    for (const Elf64_Phdr *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        uintptr_t start = object->dlpi_addr + part->p_vaddr;
        if (is_program && part->p_type == PT_LOAD)
            layout->program_end = start + part->p_memsz;
        if (object->dlpi_addr == layout->library->l_addr && part->p_type == PT_GNU_RELRO) {
            layout->sealed_from = page_of(start);
            layout->sealed_to = page_of(start + part->p_memsz);
        }
    }
    return 0;
}

static uintptr_t *find_import(const struct link_map *library, const char *name)
{
    uintptr_t tables[DT_NUM] = {0};
    for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
            tables[entry->d_tag] = entry->d_un.d_val;
    const Elf64_Rela *relocations = (const void *)tables[DT_RELA];
    const Elf64_Sym *symbols = (const void *)tables[DT_SYMTAB];
    const char *names = (const char *)tables[DT_STRTAB];
    for (size_t i = 0; i < tables[DT_RELASZ] / sizeof *relocations; i++)
        if (!strcmp(names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name, name))
            return (uintptr_t *)(library->l_addr + relocations[i].r_offset);
    return NULL;
}

void ll_shmem_point_at_program(void *handle)
{
    struct layout layout = {0};
    uintptr_t *import = dlinfo(handle, RTLD_DI_LINKMAP, &layout.library)
                            ? NULL
                            : find_import(layout.library, "_end");
    if (!import)
        return;
    dl_iterate_phdr(visit, &layout);
    uintptr_t page = page_of((uintptr_t)import);
    bool sealed = page >= layout.sealed_from && page < layout.sealed_to;
    if (sealed && mprotect((void *)page, 1, PROT_READ | PROT_WRITE))
        return;
    *import = layout.program_end;
    if (sealed)
        mprotect((void *)page, 1, PROT_READ);
}
