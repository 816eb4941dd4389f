/* Files that Lull keeps between runs. */
#ifndef LULL_BASE_STORE_H
#define LULL_BASE_STORE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Like `mkdir -p`, with `mode` for each folder that it makes. */
int ll_make_folders(const char *path, mode_t mode);

/* Puts the working folder before a relative path. Returns false if that cannot be done. */
bool ll_absolute_path(const char *path, char absolute[PATH_MAX]);

/* Whether LULL_CACHE is "off". */
bool ll_store_is_off(void);

/* Makes the folder `kind` in $LULL_CACHE, $XDG_CACHE_HOME/lull or ~/.cache/lull, readable by its
 * owner alone. Returns -ENOENT if the cache is off or there is no home. */
int ll_store_folder(const char *kind, char path[PATH_MAX]);

/* Reads a whole file into memory that the caller frees, with a NUL after it.
 * Returns -EFBIG past `limit` bytes. */
int ll_store_read(const char *path, size_t limit, char **data, size_t *size);

/* Replaces a file in one step: readers see the old content or the new. */
int ll_store_write(const char *path, const void *data, size_t size);

#endif
