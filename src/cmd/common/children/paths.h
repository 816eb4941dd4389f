/* Where Lull's own files are. They are found from the running program, so an install can move. */
#ifndef LULL_CMD_COMMON_CHILDREN_PATHS_H
#define LULL_CMD_COMMON_CHILDREN_PATHS_H

#include <limits.h>

/* This program. Returns 0 or a negative errno. */
int ll_path_of_self(char path[PATH_MAX]);

/* The file `name` in Lull's private folder, lib/lull. Returns -ENOENT if it is not there. */
int ll_path_of_part(const char *name, char path[PATH_MAX]);

/* What execvp would run for `command`. Returns -ENOENT if nothing. */
int ll_path_of_command(const char *command, char path[PATH_MAX]);

#endif
