/* The programs and libraries that places name. A file is read only if it is the one that ran. */
#include "cmd/common/explain/module.h"

#include "cmd/common/explain/libdw.h"
#include "cmd/common/list.h"
#include "engine/board_format.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_BUILD_ID = 64 };

static bool is_same(void *handle, const struct stat *file, const char *identity)
{
    char found[2 * LONGEST_BUILD_ID + 2] = "b";
    const unsigned char *id = NULL;
    int size = libdw.dwfl_module_build_id(handle, &id, &(uint64_t){0});
    for (int i = 0; i < size && i < LONGEST_BUILD_ID; i++)
        snprintf(found + 1 + 2 * i, 3, "%02x", id[i]);
    if (*identity != 'b')
        snprintf(found, sizeof found, PLACE_STAMP_FORMAT, (long long)file->st_size,
                 (long long)file->st_mtim.tv_sec, file->st_mtim.tv_nsec);
    return !strcmp(found, identity);
}

static struct ll_module open_file(const char *path, const char *identity)
{
    static struct dw_callbacks callbacks;
    struct stat file;
    if (stat(path, &file) || !S_ISREG(file.st_mode))
        return (struct ll_module){.trouble = "is missing"};
    if (!ll_libdw_load())
        return (struct ll_module){.trouble = "cannot be read without elfutils' libdw.so.1"};
    callbacks.find_debuginfo = (void *)libdw.dwfl_standard_find_debuginfo;
    /* A session for each, as all keep the addresses that the linker gave them. */
    static LL_LIST(void *) sessions;
    void *session = *LL_ADD(sessions) = libdw.dwfl_begin(&callbacks);
    void *handle = session ? libdw.dwfl_report_elf(session, path, path, -1, 0, true) : NULL;
    if (!handle || libdw.dwfl_report_end(session, NULL, NULL))
        return (struct ll_module){.trouble = "cannot be read"};
    if (!is_same(handle, &file, identity))
        return (struct ll_module){.trouble = "has been rebuilt or replaced since it was run"};
    return (struct ll_module){.handle = handle};
}

struct ll_module ll_module_open(const char *path, const char *identity)
{
    static LL_LIST(struct ll_module) modules;
    static json_t *index;
    char key[2 * PLACE_BYTES];
    snprintf(key, sizeof key, "%s %s", identity, path);
    index = index ? index : json_object();
    struct ll_module *module = LL_KEYED(modules, index, key);
    if (!module->handle && !module->trouble)
        *module = open_file(path, identity);
    return *module;
}

const char *ll_module_symbol_at(void *handle, uint64_t address)
{
    Elf64_Sym symbol;
    uint64_t offset;
    const char *name =
        libdw.dwfl_module_addrinfo(handle, address, &offset, &symbol, NULL, NULL, NULL);
    /* In a stripped file, libdw offers the nearest label. */
    return name && offset < symbol.st_size ? name : NULL;
}

uint64_t ll_module_address_of(void *handle, const char *symbol)
{
    uint64_t found = 0, address;
    for (int i = libdw.dwfl_module_getsymtab(handle); --i > 0;) {
        Elf64_Sym entry;
        const char *name =
            libdw.dwfl_module_getsym_info(handle, i, &entry, &address, NULL, NULL, NULL);
        if (!name || !entry.st_size || strcmp(name, symbol) != 0)
            continue;
        if (found)
            return 0;
        found = address;
    }
    return found;
}
