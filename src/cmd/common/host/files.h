/* Reading the small files of /proc and /sys. Paths are printf formats. */
#ifndef LULL_CMD_COMMON_HOST_FILES_H
#define LULL_CMD_COMMON_HOST_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The file without a byte-order mark or blanks at its ends. False, with "", if nothing is there. */
bool ll_file_text(char *text, size_t size, const char *path, ...)
    __attribute__((format(printf, 3, 4)));

/* The whole number in the file, or -1. */
int64_t ll_file_number(const char *path, ...) __attribute__((format(printf, 1, 2)));

bool ll_file_exists(const char *path, ...) __attribute__((format(printf, 1, 2)));

/* Finds the next line of `text` that reads "KEY: value", after any blanks and '#'.
 * Returns the text after that line; or NULL, with "" in `value`. */
const char *ll_field(const char *text, const char *key, char *value, size_t size);

#endif
