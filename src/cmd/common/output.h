/* The files that subcommands write their results to. Each function returns 0 or a negative errno.
 */
#ifndef LULL_CMD_COMMON_OUTPUT_H
#define LULL_CMD_COMMON_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* Finds out before a long run whether `path` can be written, and leaves it as it was. Returns
 * -EEXIST if `other`, which may be NULL, is the same file. */
int cli_output_check(const char *path, const char *other);

/* Whether both exist and are one plain file. `other` may be NULL. */
bool cli_is_same_file(const char *path, const char *other);

int cli_output_open(const char *path, FILE **file);

/* Reports any write that failed since the opening. */
int cli_output_close(const char *path, FILE *file);

#endif
