/* Naming a loaded object so that a reader can find its file, and tell whether that has changed. */
#include "hook/record/place.h"

#include "base/hash.h"
#include "engine/board_format.h"
#include "hook/loader/runtime.h"

#include <fnmatch.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DELETED " (deleted)"
enum { LONGEST_BUILD_ID = 64 };

struct search {
    uintptr_t address;
    struct hook_module module;
    word key; /* 0 until it is found */
    char identity[2 * LONGEST_BUILD_ID + 2];
};

static bool is_runtime(const char *path)
{
    const char *name = basename(path);
    for (const struct hook_runtime *const *runtime = hook_runtimes; *runtime; runtime++)
        for (const char *const *pattern = (*runtime)->libraries; pattern && *pattern; pattern++)
            if (!fnmatch(*pattern, name, 0))
                return true;
    return !fnmatch("liblull*", name, 0) || !fnmatch("libc.so*", name, 0);
}

static void read_build_id(char *identity, const char *notes, const Elf64_Phdr *segment)
{
    size_t round = segment->p_align == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= segment->p_memsz;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + at);
        size_t id = (at + sizeof *note + note->n_namesz + round) & ~round;
        at = (id + note->n_descsz + round) & ~round;
        if (note->n_type != NT_GNU_BUILD_ID || id + note->n_descsz > segment->p_memsz ||
            note->n_namesz != sizeof "GNU" || memcmp(note + 1, "GNU", sizeof "GNU") != 0)
            continue;
        *identity = 'b';
        for (size_t i = 0; i < note->n_descsz && i < LONGEST_BUILD_ID; i++)
            snprintf(identity + 1 + 2 * i, 3, "%02x", (unsigned char)notes[id + i]);
    }
}

static int check_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    const Elf64_Phdr *first = info->dlpi_phdr, *end = first + info->dlpi_phnum;
    bool holds = false;
    for (const Elf64_Phdr *segment = first; segment < end; segment++)
        holds |= segment->p_type == PT_LOAD &&
                 search->address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    if (!holds)
        return 0;
    for (const Elf64_Phdr *segment = first; segment < end; segment++)
        if (segment->p_type == PT_NOTE)
            read_build_id(search->identity, (char *)info->dlpi_addr + segment->p_vaddr, segment);
    search->module = (struct hook_module){info->dlpi_addr, is_runtime(info->dlpi_name), NULL};
    search->key =
        ll_hash_text(ll_hash_text(info->dlpi_addr, info->dlpi_name), search->identity) | 1;
    return 1;
}

static const struct hook_place *add_name(struct search *search, char *path)
{
    path[strcspn(path, "\n")] = '\0';
    char *mark = strstr(path, DELETED), text[PLACE_BYTES / 2];
    struct stat file;
    if (mark && !mark[strlen(DELETED)])
        *mark = '\0';
    else if (!*search->identity && !stat(path, &file))
        snprintf(search->identity, sizeof search->identity, PLACE_STAMP_FORMAT,
                 (long long)file.st_size, (long long)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    size_t size = (size_t)snprintf(text, sizeof text, "%s%c%s", search->identity, 0, path) + 1;
    struct hook_place name = {.key = search->key, .text = text, .size = (uint16_t)size};
    return size <= sizeof text ? hook_place_add(&name) : NULL;
}

/* The loader's name for it may be empty, or relative to a folder that the program has left. */
static const struct hook_place *find_name(struct search *search)
{
    const struct hook_place *name = NULL;
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL, *rest;
    for (size_t room = 0; maps && !name && getline(&line, &room, maps) > 0;)
        if (strtoull(line, &rest, 16) <= search->address &&
            search->address < strtoull(rest + 1, &rest, 16) && (rest = strchr(rest, '/')))
            name = add_name(search, rest);
    free(line);
    if (maps)
        fclose(maps);
    return name;
}

struct hook_module hook_module_at(uintptr_t address)
{
    struct search search = {.address = address};
    if (dl_iterate_phdr(check_object, &search) && !search.module.is_runtime &&
        !(search.module.name = hook_place_find(search.key)))
        search.module.name = find_name(&search);
    return search.module;
}
