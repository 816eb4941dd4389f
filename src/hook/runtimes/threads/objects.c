/* Looking into a loaded object: see objects.h. */
#include "hook/runtimes/threads/objects.h"

#include "base/clock.h"

#include <errno.h>
#include <string.h>

struct object object_from(const struct dl_phdr_info *info)
{
    return (struct object){info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum};
}

struct ll_code object_segment(const struct object *object, const void *address, unsigned flags)
{
    for (int i = 0; i < object->count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        struct ll_code span = {object->base + segment->p_vaddr, segment->p_memsz};
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags &&
            ll_code_holds(&span, address))
            return span;
    }
    return (struct ll_code){0};
}

struct search {
    const void *address;
    struct object found;
};

static int check_holder(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct object object = object_from(info);
    if (object_segment(&object, search->address, 0).size)
        search->found = object;
    return search->found.path != NULL;
}

struct object object_at(const void *address)
{
    struct search search = {.address = address};
    dl_iterate_phdr(check_holder, &search);
    return search.found;
}

const char *object_name(const struct object *object)
{
    return object->path && *object->path ? basename(object->path) : program_invocation_short_name;
}

/* The loader has usually made these addresses absolute, but not in a read-only segment. */
static const void *table(const struct object *object, int64_t tag)
{
    for (int i = 0; i < object->count; i++) {
        const Elf64_Dyn *entry = (const void *)(object->base + object->segments[i].p_vaddr);
        for (; object->segments[i].p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++) {
            uintptr_t address = entry->d_un.d_ptr;
            if (entry->d_tag == tag)
                return (const void *)(address < object->base ? address + object->base : address);
        }
    }
    return NULL;
}

/* The symbols from `first` to before `end`. */
struct candidates {
    uint32_t first, end;
};

/* GNU's table keeps each bucket's symbols in a row. The older kind gives only their number. */
static struct candidates candidates_for(const struct object *object, const char *name)
{
    const uint32_t *header = table(object, DT_GNU_HASH), *old = table(object, DT_HASH);
    if (!header || !header[0])
        return (struct candidates){0, old ? old[1] : 0};
    uint32_t hash = 5381;
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        hash = hash * 33 + *c;
    const uint32_t *buckets = header + 4 + 2 * (size_t)header[2], *chain = buckets + header[0];
    uint32_t first = buckets[hash % header[0]], last = first;
    if (!first)
        return (struct candidates){0, 0};
    while (!(chain[last - header[1]] & 1))
        last++;
    return (struct candidates){first, last + 1};
}

struct ll_code object_function(const struct object *object, const char *name)
{
    const Elf64_Sym *symbols = table(object, DT_SYMTAB);
    const char *names = table(object, DT_STRTAB);
    struct candidates range = candidates_for(object, name);
    for (uint32_t i = range.first; symbols && names && i < range.end; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
            !strcmp(names + symbols[i].st_name, name))
            return (struct ll_code){object->base + symbols[i].st_value, symbols[i].st_size};
    return (struct ll_code){0};
}

uint64_t variable_read(const void *variable, size_t size)
{
    return size == sizeof(uint32_t) ? __atomic_load_n((const uint32_t *)variable, __ATOMIC_RELAXED)
                                    : __atomic_load_n((const uint64_t *)variable, __ATOMIC_RELAXED);
}

void variable_write(void *variable, size_t size, uint64_t value)
{
    if (size == sizeof(uint32_t))
        __atomic_store_n((uint32_t *)variable, (uint32_t)value, __ATOMIC_RELAXED);
    else
        __atomic_store_n((uint64_t *)variable, value, __ATOMIC_RELAXED);
}

/* On x86-64, an operand's byte of this form is followed by a distance from the next instruction. */
static void *variable_named_at(const unsigned char *operand)
{
#if defined(__x86_64__)
    enum { FORM = 0xc7, FROM_NEXT_INSTRUCTION = 0x05 };
    int32_t distance;
    memcpy(&distance, operand + 1, sizeof distance);
    if ((*operand & FORM) == FROM_NEXT_INSTRUCTION)
        return (void *)((uintptr_t)operand + 1 + sizeof distance + (uintptr_t)(intptr_t)distance);
#endif
    (void)operand;
    return NULL;
}

static bool fits(const struct object *object, const void *variable,
                 const struct variable_clue *clue)
{
    if (!variable || (uintptr_t)variable % clue->size ||
        !object_segment(object, variable, PF_R | PF_W).size)
        return false;
    uint64_t value = variable_read(variable, clue->size);
    return value >= clue->least && value <= clue->most;
}

void *object_variable(const struct object *object, struct ll_code code,
                      const struct variable_clue *clue)
{
    enum { OPERAND_BYTES = 5 };
    const unsigned char *start = (const void *)code.start, *end = start + code.size;
    void *found = NULL;
    for (const unsigned char *at = start;
         (at = memmem(at, (size_t)(end - at), clue->instruction, sizeof clue->instruction)); at++) {
        const unsigned char *operand = at - ll_fewer(clue->before, (size_t)(at - start));
        for (; operand < at + clue->after && end - operand >= OPERAND_BYTES; operand++) {
            void *variable = variable_named_at(operand);
            if (!fits(object, variable, clue))
                continue;
            if (found && found != variable)
                return NULL;
            found = variable;
        }
    }
    return found;
}
