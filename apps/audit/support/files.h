/* Files that only their owner may read. */
#ifndef AUDIT_SUPPORT_FILES_H
#define AUDIT_SUPPORT_FILES_H

#include <limits.h>
#include <stddef.h>

/* The path of `name` in the user's data folder, which is made if need be. */
int audit_data_path(const char *name, char path[PATH_MAX]);
int audit_join_path(const char *start, const char *end, char path[PATH_MAX]);
int audit_absolute_path(const char *name, char path[PATH_MAX]);

/* Fails if no file can be made at `path`. */
int audit_check_folder_of(const char *path);

/* Opens or creates a file, and takes others' rights from it. Returns the descriptor. */
int audit_open_private(const char *path, int flags);

/* `path` is for the message. */
int audit_write_all(int fd, const char *path, const void *bytes, size_t size);

/* Readers see the old bytes or the new, even after a crash. A symbolic link is followed. */
int audit_replace_file(const char *path, const void *bytes, size_t size);

#endif
