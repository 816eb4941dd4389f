/* Changing what one import of a loaded library leads to. */
#include "remote/loader.h"

#include "core/clock.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static uintptr_t page_of(uintptr_t address)
{
    return address - address % (uintptr_t)sysconf(_SC_PAGESIZE);
}

/* Whether the loader has made the slot read-only. */
static int is_sealed(struct dl_phdr_info *object, size_t size, void *slot)
{
    (void)size;
    for (const Elf64_Phdr *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        uintptr_t start = object->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_GNU_RELRO && (uintptr_t)slot >= page_of(start) &&
            (uintptr_t)slot < page_of(start + part->p_memsz))
            return true;
    }
    return false;
}

static void point(const void **slot, const void *address)
{
    void *page = (void *)page_of((uintptr_t)slot);
    bool sealed = dl_iterate_phdr(is_sealed, slot);
    if (sealed && mprotect(page, 1, PROT_READ | PROT_WRITE))
        return;
    *slot = address;
    if (sealed)
        mprotect(page, 1, PROT_READ);
}

void ll_library_rebind(const struct ll_library *library, const char *symbol, const void *address)
{
    /* The relocations of data and of calls: the tags of their tables, and of those tables' sizes.
     */
    static const int lists[][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};
    const struct link_map *map;
    if (dlinfo(library->handle, RTLD_DI_LINKMAP, &map))
        return;
    uintptr_t tables[DT_NUM] = {0};
    for (const Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
            tables[entry->d_tag] = entry->d_un.d_val;
    const Elf64_Sym *symbols = (const void *)tables[DT_SYMTAB];
    const char *names = (const char *)tables[DT_STRTAB];
    for (size_t list = 0; list < LL_COUNT(lists); list++) {
        const Elf64_Rela *relocations = (const void *)tables[lists[list][0]];
        for (size_t i = 0; i < tables[lists[list][1]] / sizeof *relocations; i++)
            if (!strcmp(names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name, symbol))
                point((const void **)(map->l_addr + relocations[i].r_offset), address);
    }
}
