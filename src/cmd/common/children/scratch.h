/* A folder for files that a measurement needs for a while. */
#ifndef LULL_CMD_COMMON_CHILDREN_SCRATCH_H
#define LULL_CMD_COMMON_CHILDREN_SCRATCH_H

#include <limits.h>

/* Makes one in $TMPDIR or /tmp. Returns 0 or a negative errno. */
int ll_scratch_make(char folder[PATH_MAX]);

/* Removes it with all that it holds, but follows no link. */
void ll_scratch_remove(const char *folder);

#endif
