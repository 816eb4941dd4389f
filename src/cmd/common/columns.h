/* The room that UTF-8 text takes on a terminal. */
#ifndef LULL_CMD_COMMON_COLUMNS_H
#define LULL_CMD_COMMON_COLUMNS_H

#include <stddef.h>

int ll_columns_of(const char *text);

/* The bytes of the whole characters that fit into `columns`. */
size_t ll_bytes_within(const char *text, int columns);

#endif
