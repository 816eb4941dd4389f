/* Files that only their owner may read. */
#ifndef AUDIT_SUPPORT_FILES_H
#define AUDIT_SUPPORT_FILES_H

#include <limits.h>
#include <stdio.h>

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

/* A file that is to replace another. Readers see the old bytes or the new, even after a crash. A
 * symbolic link is followed. */
struct audit_draft {
    FILE *file;
    char path[PATH_MAX], target[PATH_MAX];
};

int audit_draft_open(struct audit_draft *draft, const char *target);

/* Puts the draft in place, or deletes it if `status` or a write is a failure, which it returns. */
int audit_draft_close(struct audit_draft *draft, int status);

int audit_replace_file(const char *path, const void *bytes, size_t size);

#endif
