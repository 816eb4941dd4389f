/* Text files as editors and spreadsheets save them. */
#ifndef LULL_CMD_TUNE_SPEC_TEXTFILE_H
#define LULL_CMD_TUNE_SPEC_TEXTFILE_H

#include <stddef.h>

/* Reads a file or a pipe of up to `limit` bytes, without its byte-order mark and converted from
 * UTF-16 if the mark says so. The caller frees the text. Returns 0 or a negative errno. */
int textfile_read(const char *path, size_t limit, char **text);

#endif
