/* The folder that `--out` records into. */
#ifndef LULL_CMD_RUN_FOLDER_H
#define LULL_CMD_RUN_FOLDER_H

#include <limits.h>

/* Creates it if need be, claims it for this run, and gives its absolute path. Returns -EEXIST if it
 * holds another run. The `lull run`s of one launch may share it. */
int ll_folder_claim(const char *folder, char absolute[PATH_MAX]);

#endif
