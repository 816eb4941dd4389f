/* The programs and libraries that places name, as their files are now. */
#ifndef LULL_CMD_COMMON_EXPLAIN_MODULE_H
#define LULL_CMD_COMMON_EXPLAIN_MODULE_H

#include <stdint.h>

struct ll_module {
    void *handle;        /* libdw's; NULL if nothing may be read from the file */
    const char *trouble; /* why not, to follow the file's name */
};

/* `identity` is as in board_format.h. Each file is opened once, and never closed. */
struct ll_module ll_module_open(const char *path, const char *identity);

/* The symbol of the function that holds `address`, or NULL. */
const char *ll_module_symbol_at(void *handle, uint64_t address);

/* The address of the one function with this symbol, or 0. */
uint64_t ll_module_address_of(void *handle, const char *symbol);

#endif
